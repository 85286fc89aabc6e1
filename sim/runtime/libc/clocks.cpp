#include <sched.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#include <algorithm>

#include "sim/runtime/libc/interpose.hpp"
#include "sim/runtime/spin.hpp"

namespace tarry::sim::libc {
namespace {

using std::chrono::nanoseconds;
using std::chrono::seconds;

/// What the clock showed when the run began, as it is set now.
Duration origin(clockid_t clock) {
  const bool wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return wall ? wall_clock_at_start + this_process().host->wall_clock_offset : steady_clock_at_start;
}

timespec read_clock(clockid_t clock) {
  // Debug lines are stamped by this one, and must not change the run that they describe.
  if (clock != CLOCK_REALTIME_COARSE) charge_for_clock_read(scheduler());
  const Duration reading = origin(clock) + scheduler().now();
  return {.tv_sec = reading / seconds{1}, .tv_nsec = nanoseconds{reading % seconds{1}}.count()};
}

int sleep_until(Instant time) {
  // Even an empty sleep takes time, or a loop of them would stop the clock.
  scheduler().sleep_until(std::max(time, scheduler().now() + Duration{1}));
  return 0;
}

int sleep_for(Duration length) { return sleep_until(after(scheduler().now(), length)); }

}  // namespace

Duration to_duration(const timespec& length) {
  if (length.tv_sec >= never / seconds{2}) return never;
  return seconds{length.tv_sec} + std::chrono::ceil<Duration>(nanoseconds{length.tv_nsec});
}

Instant to_instant(clockid_t clock, const timespec& time) {
  const Duration reading = to_duration(time);
  return reading == never ? never : reading - origin(clock);
}

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (!simulated()) return TARRY_REAL(clock_gettime)(clock, time);
  *time = read_clock(clock);
  return 0;
}

int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  *time = {.tv_sec = now.tv_sec, .tv_usec = now.tv_nsec / 1000};
  return 0;
}

int timespec_get(timespec* time, int base) noexcept {
  clock_gettime(CLOCK_REALTIME, time);
  return base;
}

time_t time(time_t* result) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (result != nullptr) *result = now.tv_sec;
  return now.tv_sec;
}

int nanosleep(const timespec* length, timespec* remaining) {
  return simulated() ? sleep_for(to_duration(*length)) : TARRY_REAL(nanosleep)(length, remaining);
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* remaining) {
  if (!simulated()) return TARRY_REAL(clock_nanosleep)(clock, flags, time, remaining);
  return (flags & TIMER_ABSTIME) != 0 ? sleep_until(to_instant(clock, *time)) : sleep_for(to_duration(*time));
}

int usleep(useconds_t length) {
  return simulated() ? sleep_for(Duration{length}) : TARRY_REAL(usleep)(length);
}

unsigned sleep(unsigned length) {
  return simulated() ? static_cast<unsigned>(sleep_for(seconds{length})) : TARRY_REAL(sleep)(length);
}

int sched_yield() noexcept {
  if (!simulated()) return TARRY_REAL(sched_yield)();
  charge_for_clock_read(scheduler());
  return 0;
}

}  // extern "C"
}  // namespace tarry::sim::libc
