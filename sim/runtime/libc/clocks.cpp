// Replaces libc's clocks and sleeps with virtual time. Every clock advances at the same rate. The wall clock
// also has its host's offset, which is how a fault makes it jump.

#include <link.h>
#include <sched.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <span>
#include <string_view>

#include "sim/runtime/libc/interpose.hpp"
#include "sim/runtime/spin_detection.hpp"

namespace tarry::sim::libc {
namespace {

using std::chrono::nanoseconds;
using std::chrono::seconds;

/// What `clock` would have shown at the start of the run, given its host's current offset.
Duration reading_at_start(clockid_t clock) {
  const bool wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return wall ? wall_clock_at_start + this_process().host->wall_clock_offset : steady_clock_at_start;
}

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

AddressRange find_allocator_code() noexcept {
  AddressRange code;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* range) {
        if (std::string_view{object->dlpi_name}.find("libmimalloc.") == std::string_view::npos) return 0;
        for (const auto& segment : std::span{object->dlpi_phdr, object->dlpi_phnum}) {
          const std::uintptr_t begin = object->dlpi_addr + segment.p_vaddr;
          if ((segment.p_flags & PF_X) != 0)
            *static_cast<AddressRange*>(range) = {begin, begin + segment.p_memsz};
        }
        return 1;
      },
      &code);
  return code;
}

const AddressRange allocator_code = find_allocator_code();

/// mimalloc reads the clock to decide when to give memory back. That must not count towards a spin: a run
/// would then depend on the state of the heap, and another fiber could run in the middle of an allocation.
bool is_allocator(const void* caller) {
  const auto address = std::bit_cast<std::uintptr_t>(caller);
  return allocator_code.begin <= address && address < allocator_code.end;
}

timespec read_clock(clockid_t clock) {
  // Debug logs take their timestamps from the coarse clock. Reads of it do not count towards a spin, so that
  // turning on the logs does not change the run.
  if (clock != CLOCK_REALTIME_COARSE) advance_if_spinning(scheduler());
  const Duration reading = reading_at_start(clock) + scheduler().now();
  return {.tv_sec = reading / seconds{1}, .tv_nsec = nanoseconds{reading % seconds{1}}.count()};
}

int sleep_until(Instant time) {
  // Even a sleep of zero length takes a microsecond. Otherwise a loop of such sleeps would stop virtual time.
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
  return reading == never ? never : reading - reading_at_start(clock);
}

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (!on_fiber() || is_allocator(__builtin_return_address(0))) return TARRY_REAL(clock_gettime)(clock, time);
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
  return on_fiber() ? sleep_for(to_duration(*length)) : TARRY_REAL(nanosleep)(length, remaining);
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* remaining) {
  if (!on_fiber()) return TARRY_REAL(clock_nanosleep)(clock, flags, time, remaining);
  return (flags & TIMER_ABSTIME) != 0 ? sleep_until(to_instant(clock, *time)) : sleep_for(to_duration(*time));
}

int usleep(useconds_t length) {
  return on_fiber() ? sleep_for(Duration{length}) : TARRY_REAL(usleep)(length);
}

unsigned sleep(unsigned length) {
  return on_fiber() ? static_cast<unsigned>(sleep_for(seconds{length})) : TARRY_REAL(sleep)(length);
}

int sched_yield() noexcept {
  if (!on_fiber()) return TARRY_REAL(sched_yield)();
  advance_if_spinning(scheduler());
  return 0;
}

}  // extern "C"
}  // namespace tarry::sim::libc
