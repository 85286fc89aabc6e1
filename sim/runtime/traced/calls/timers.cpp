// Timers: those that send a signal, and timerfd.

#include <sys/timerfd.h>

#include "sim/runtime/traced/calls/calls.hpp"

namespace tarry::sim::traced {
namespace {

/// The timer of `alarm` and `setitimer`, among a process's timers.
constexpr int alarm_id = -1;

class TimerFile final : public OpenFile {
 public:
  explicit TimerFile(Timer& own_timer) : timer{&own_timer} {
    timer->on_expiry = [this] {
      ++expirations;
      changed();
    };
  }
  TimerFile(const TimerFile&) = delete;
  TimerFile& operator=(const TimerFile&) = delete;
  ~TimerFile() override { timer->stop(); }

  int readiness() override { return expirations > 0 ? POLLIN : 0; }

  long read(std::string& bytes, std::size_t most, bool /*peek*/) override {
    if (most < sizeof expirations) return -EINVAL;
    if (expirations == 0) return -EAGAIN;
    bytes.assign(reinterpret_cast<const char*>(&expirations), sizeof expirations);
    expirations = 0;
    return sizeof expirations;
  }

  Timer* timer;
  std::uint64_t expirations = 0;
};

Timer& new_timer(Thread& thread, clockid_t clock) {
  Timer& timer = tracer_of(thread).timers.emplace_back();
  timer.clock = clock;
  return timer;
}

long put_setting(Thread& thread, const Timer& timer, std::size_t argument) {
  thread.tracee().put(thread.tracee().argument(argument),
                      itimerspec{to_timespec(timer.interval()), to_timespec(timer.time_left())});
  return 0;
}

/// For `timer_settime` and `timerfd_settime`, which take the same arguments.
long set_timer(Thread& thread, Timer& timer) {
  const Tracee& call = thread.tracee();
  const auto setting = call.get<itimerspec>(call.argument(2));
  put_setting(thread, timer, 3);
  const Duration value = to_duration(setting.it_value);
  const Instant expiry = (call.int_argument(1) & TIMER_ABSTIME) != 0
                             ? time_of_reading(thread, timer.clock, value)
                             : after(now(), value);
  timer.set(value == Duration{} ? never : expiry, to_duration(setting.it_interval));
  return 0;
}

Reply open_timer_file(Thread& thread) {
  const Tracee& call = thread.tracee();
  return install_with_new_descriptor(
      thread, std::make_shared<TimerFile>(new_timer(thread, call.int_argument(0))), call.int_argument(1));
}

Reply use_timer_file(Thread& thread) {
  const auto file = file_argument<TimerFile>(thread);
  if (!file) return -EINVAL;
  if (thread.tracee().call_number() == SYS_timerfd_gettime) return put_setting(thread, *file->timer, 1);
  file->expirations = 0;
  return set_timer(thread, *file->timer);
}

Reply create_timer(Thread& thread) {
  const Tracee& call = thread.tracee();
  ThreadGroup& process = thread.process();
  sigevent event{};
  event.sigev_signo = SIGALRM;
  if (call.argument(1) != 0) event = call.get<sigevent>(call.argument(1));
  Timer& timer = new_timer(thread, call.int_argument(0));
  timer.on_expiry = [&process, event] {
    Thread* target =
        event.sigev_notify == SIGEV_THREAD_ID ? process.program().find_thread(event._sigev_un._tid) : nullptr;
    if (event.sigev_notify != SIGEV_NONE) send_signal(process, event.sigev_signo, target, event.sigev_value);
  };
  const int id = process.timers.empty() ? 0 : process.timers.rbegin()->first + 1;
  process.timers[id] = &timer;
  call.put(call.argument(2), id);
  return 0;
}

Reply use_timer(Thread& thread) {
  const Tracee& call = thread.tracee();
  const auto found = thread.process().timers.find(call.int_argument(0));
  if (found == thread.process().timers.end()) return -EINVAL;
  Timer& timer = *found->second;
  if (call.call_number() == SYS_timer_settime) return set_timer(thread, timer);
  if (call.call_number() == SYS_timer_gettime) return put_setting(thread, timer, 1);
  timer.stop();
  thread.process().timers.erase(found);
  return 0;
}

Timer& alarm_of(Thread& thread) {
  Timer*& timer = thread.process().timers[alarm_id];
  if (timer != nullptr) return *timer;
  timer = &new_timer(thread, CLOCK_MONOTONIC);
  timer->on_expiry = [&process = thread.process()] { send_signal(process, SIGALRM); };
  return *timer;
}

void set_alarm(Thread& thread, Duration value, Duration interval) {
  alarm_of(thread).set(value == Duration{} ? never : after(now(), value), interval);
}

Reply set_alarm_in_seconds(Thread& thread) {
  const auto left = std::chrono::ceil<std::chrono::seconds>(alarm_of(thread).time_left());
  set_alarm(thread, std::chrono::seconds{static_cast<unsigned>(thread.tracee().argument(0))}, {});
  return left.count();
}

// The other interval timers count CPU time, of which a program uses none.
Reply use_interval_timer(Thread& thread) {
  const Tracee& call = thread.tracee();
  const bool is_real = call.int_argument(0) == ITIMER_REAL;
  const bool sets = call.call_number() == SYS_setitimer;
  const Timer& timer = alarm_of(thread);
  const auto setting = sets && call.argument(1) != 0 ? call.get<itimerval>(call.argument(1)) : itimerval{};
  call.put(call.argument(sets ? 2 : 1),
           is_real ? itimerval{to_timeval(timer.interval()), to_timeval(timer.time_left())} : itimerval{});
  if (sets && is_real) set_alarm(thread, to_duration(setting.it_value), to_duration(setting.it_interval));
  return 0;
}

}  // namespace

void add_timer_calls(CallTable& table) {
  table.handle({SYS_timerfd_create}, open_timer_file);
  table.handle({SYS_timerfd_settime, SYS_timerfd_gettime}, use_timer_file);
  table.handle({SYS_timer_create}, create_timer);
  table.handle({SYS_timer_settime, SYS_timer_gettime, SYS_timer_delete}, use_timer);
  table.answer<0>({SYS_timer_getoverrun});
  table.handle({SYS_alarm}, set_alarm_in_seconds);
  table.handle({SYS_setitimer, SYS_getitimer}, use_interval_timer);
}

}  // namespace tarry::sim::traced
