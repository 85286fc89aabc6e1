// Clocks and sleeps. Most reads of a clock never come here, because the vDSO answers them.

#include <sys/resource.h>
#include <sys/times.h>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

using std::chrono::nanoseconds;
using std::chrono::seconds;

/// The thread may sleep first, so that a loop that waits for the clock comes to an end.
Duration read_clock_in_call(Thread& thread, clockid_t clock) {
  thread.note_clock_reads();
  return read_clock(thread, clock);
}

Reply get_clock_time(Thread& thread) {
  Tracee& call = thread.tracee();
  call.put(call.argument(1), to_timespec(read_clock_in_call(thread, call.int_argument(0))));
  return 0;
}

Reply get_time_of_day(Thread& thread) {
  thread.tracee().put(thread.tracee().argument(0), to_timeval(read_clock_in_call(thread, CLOCK_REALTIME)));
  return 0;
}

Reply get_seconds(Thread& thread) {
  const long time = read_clock_in_call(thread, CLOCK_REALTIME) / seconds{1};
  thread.tracee().put(thread.tracee().argument(0), time);
  return time;
}

Reply get_resolution(Thread& thread) {
  thread.tracee().put(thread.tracee().argument(1), timespec{0, 1});
  return 0;
}

Reply get_times(Thread& thread) {
  constexpr std::chrono::milliseconds tick{10};
  thread.tracee().put(thread.tracee().argument(0), tms{});
  return read_clock(thread, CLOCK_MONOTONIC) / tick;
}

Reply get_usage(Thread& thread) {
  thread.tracee().put(thread.tracee().argument(1), rusage{});
  return 0;
}

Reply sleep_until(Thread& thread, Instant end, Address time_left) {
  if (thread.wait([] { return false; }, end) == Thread::WaitEnd::timed_out) return 0;
  thread.tracee().put(time_left, to_timespec(std::max(end - now(), Duration{})));
  return -EINTR;
}

Reply sleep_for_time(Thread& thread) {
  return sleep_until(thread, deadline_from(thread, 0), thread.tracee().argument(1));
}

Reply sleep_on_clock(Thread& thread) {
  Tracee& call = thread.tracee();
  if ((call.int_argument(1) & TIMER_ABSTIME) == 0)
    return sleep_until(thread, deadline_from(thread, 2), call.argument(3));
  const Duration reading = to_duration(call.get<timespec>(call.argument(2)));
  return sleep_until(thread, time_of_reading(thread, call.int_argument(0), reading), 0);
}

Reply yield(Thread& thread) {
  thread.yield();
  return 0;
}

}  // namespace

Duration read_clock(const Thread& thread, clockid_t clock) {
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI)
    return wall_clock_at_start + program_of(thread).process().host->wall_clock_offset + now();
  // Computing takes no time, but a loop that waits for its CPU time to pass must end too.
  const bool counts_cpu_time =
      clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
  return counts_cpu_time ? now() : steady_clock_at_start + now();
}

Instant time_of_reading(const Thread& thread, clockid_t clock, Duration reading) {
  return reading == never ? never : now() + (reading - read_clock(thread, clock));
}

Duration to_duration(const timespec& length) {
  if (length.tv_sec >= never / seconds{2}) return never;
  return seconds{length.tv_sec} + std::chrono::ceil<Duration>(nanoseconds{length.tv_nsec});
}

Duration to_duration(const timeval& length) {
  return to_duration(timespec{length.tv_sec, length.tv_usec * 1000});
}

timespec to_timespec(Duration length) {
  return {length / seconds{1}, nanoseconds{length % seconds{1}}.count()};
}

timeval to_timeval(Duration length) { return {length / seconds{1}, (length % seconds{1}).count()}; }

Instant deadline_from(Thread& thread, std::size_t argument) {
  const Address timeout = thread.tracee().argument(argument);
  return timeout == 0 ? never : after(now(), to_duration(thread.tracee().get<timespec>(timeout)));
}

void add_clock_calls(CallTable& table) {
  table.handle({SYS_clock_gettime}, get_clock_time);
  table.handle({SYS_gettimeofday}, get_time_of_day);
  table.handle({SYS_time}, get_seconds);
  table.handle({SYS_clock_getres}, get_resolution);
  table.handle({SYS_times}, get_times);
  table.handle({SYS_getrusage}, get_usage);
  table.handle({SYS_nanosleep}, sleep_for_time);
  table.handle({SYS_clock_nanosleep}, sleep_on_clock);
  table.handle({SYS_sched_yield}, yield);
  table.answer<-EPERM>({SYS_clock_settime, SYS_settimeofday, SYS_adjtimex, SYS_clock_adjtime});
}

}  // namespace tarry::sim::traced
