#pragma once

#include "sim/runtime/fiber_scheduler.hpp"

// Spin detection keeps virtual time moving when a fiber waits without blocking.
//
// Virtual time advances only while every fiber is blocked. So this loop, which ends on a real machine, would
// never end in a simulation:
//
//     while (now() < deadline) {}
//
// The same goes for a loop that polls a socket with a zero timeout. librdkafka has loops of both kinds. The
// runtime therefore counts each fiber's clock reads and empty polls, and makes a fiber sleep briefly when it
// has done many without blocking. To the fiber, the sleep looks like time spent on the CPU.
//
// A loop that makes no such call cannot be detected here. The watchdog reports that case (watchdog.hpp).
namespace tarry::sim {

/// The rare part of `advance_if_spinning`.
void sleep_after_clock_reads(FiberScheduler& scheduler);

/// Counts one clock read by the running fiber, and now and then makes the fiber sleep. Call it also for other
/// calls that return at once and could be the whole body of a loop, such as `sched_yield`.
///
/// If the imposed sleeps add up to more than a minute, and the fiber has neither blocked nor polled a socket
/// in that time, the run ends with a HarnessError that names the fiber.
inline void advance_if_spinning(FiberScheduler& scheduler) {
  constexpr std::uint64_t reads_per_sleep = 64;
  SpinCounters& counters = FiberScheduler::running()->spin_counters;
  ++counters.clock_reads;
  if (++counters.reads_since_sleep >= reads_per_sleep) sleep_after_clock_reads(scheduler);
}

/// Counts a poll with a zero timeout that found nothing, and returns the timeout that the poll should use
/// instead. The result is zero for the first few polls, and then grows as the spin goes on. `descriptor` is
/// the first one in the poll.
Duration delay_for_empty_poll(SpinCounters& spin_counters, int descriptor);

}  // namespace tarry::sim
