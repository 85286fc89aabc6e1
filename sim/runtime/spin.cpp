#include "sim/runtime/spin.hpp"

#include <algorithm>

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t reads_per_charge = 64;
// A fiber that sleeps with a lock stalls others, so the charge waits for a read without one, but not for
// ever.
constexpr std::uint64_t most_unpaid_reads = 4096;
// Enough for a burst of a million records, each of which reads the clock a few times.
constexpr std::uint64_t reads_of_real_work = 4'000'000;
// Less than any run waits for its records, so that a spin is not mistaken for a loss.
constexpr Duration longest_spin = 1min;
constexpr std::uint64_t free_polls = 3;

Duration price(const Fiber& fiber) {
  // librdkafka 2.0.2 spins through the last millisecond before each of its timers.
  if (fiber.runs_librdkafka_timers) return 500us;
  return fiber.spin_counters.clock_reads > reads_of_real_work ? 1ms : 1us;
}

}  // namespace

void charge_for_clock_read(FiberScheduler& scheduler) {
  Fiber& fiber = *FiberScheduler::running();
  ++fiber.spin_counters.clock_reads;
  if (++fiber.spin_counters.unpaid_reads < (fiber.locks_held > 0 ? most_unpaid_reads : reads_per_charge))
    return;

  const Duration nap = price(fiber);
  SpinCounters spin_counters = fiber.spin_counters;
  spin_counters.unpaid_reads = 0;
  spin_counters.charged += nap;
  if (spin_counters.charged > longest_spin && spin_counters.fruitless_polls.empty()) {
    scheduler.fail(describe(fiber) + " spins: it reads the clock and never waits");
  }
  scheduler.sleep_until(scheduler.now() + nap);
  fiber.spin_counters = spin_counters;
}

Duration charge_for_fruitless_poll(SpinCounters& spin_counters, int descriptor) {
  // To look once at each of many sockets, as libcurl does at its idle connections, is no spin.
  if (++spin_counters.fruitless_polls[descriptor] <= free_polls) return {};
  // A ready socket ends the wait at once, so only the spinner's own timers are late, by a quarter at most.
  const Duration wait = std::clamp<Duration>(spin_counters.charged / 4, 100us, 100ms);
  spin_counters.charged += wait;
  return wait;
}

}  // namespace tarry::sim
