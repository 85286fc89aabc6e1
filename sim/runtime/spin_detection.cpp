#include "sim/runtime/spin_detection.hpp"

#include <algorithm>

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

// A fiber that sleeps while it holds a lock stalls other fibers. So the sleep is put off until the fiber
// reads the clock without a lock, or until it has made this many reads.
constexpr std::uint64_t reads_per_sleep_with_lock = 4096;
// Up to this many reads, a fiber may be doing real work, such as a burst of a million records with a few
// reads each. Its sleeps are then tiny, so that they hardly distort the run. Beyond it, longer sleeps end the
// spin sooner.
constexpr std::uint64_t max_reads_of_real_work = 4'000'000;
// This is shorter than any run waits for its records, so a spin is reported as a spin and not as lost
// records.
constexpr Duration max_spin_time = 1min;
constexpr std::uint64_t polls_without_delay = 3;

Duration sleep_length(const Fiber& fiber) {
  // librdkafka 2.0.2 spins through the last millisecond before each of its timers.
  if (fiber.runs_librdkafka_timers) return 500us;
  return fiber.spin_counters.clock_reads > max_reads_of_real_work ? 1ms : 1us;
}

}  // namespace

void sleep_after_clock_reads(FiberScheduler& scheduler) {
  Fiber& fiber = *FiberScheduler::running();
  if (fiber.locks_held > 0 && fiber.spin_counters.reads_since_sleep < reads_per_sleep_with_lock) return;

  const Duration length = sleep_length(fiber);
  // Blocking resets the fiber's counters, but this sleep is not the fiber's choice. They are restored after
  // it.
  SpinCounters spin_counters = fiber.spin_counters;
  spin_counters.reads_since_sleep = 0;
  spin_counters.time_slept += length;
  if (spin_counters.time_slept > max_spin_time && spin_counters.empty_polls.empty()) {
    scheduler.fail(describe(fiber) + " spins: it reads the clock and never waits");
  }
  scheduler.sleep_until(scheduler.now() + length);
  fiber.spin_counters = spin_counters;
}

Duration delay_for_empty_poll(SpinCounters& spin_counters, int descriptor) {
  // Polls are counted by descriptor, because polling each of many sockets once is not a spin. libcurl does
  // that with its idle connections.
  auto& polls = spin_counters.empty_polls;
  auto counted = std::ranges::find(polls, descriptor, &std::pair<int, std::uint64_t>::first);
  if (counted == polls.end()) counted = polls.insert(counted, {descriptor, 0});
  if (++counted->second <= polls_without_delay) return {};
  // A socket that becomes ready ends the wait at once. So the wait delays only the spinning fiber's own
  // timers, and by about a quarter of the time for which it has spun.
  const Duration wait = std::clamp<Duration>(spin_counters.time_slept / 4, 100us, 100ms);
  spin_counters.time_slept += wait;
  return wait;
}

}  // namespace tarry::sim
