#pragma once

#include <boost/intrusive/set_hook.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "sim/runtime/process.hpp"
#include "sim/runtime/thread_locals.hpp"
#include "sim/runtime/wait_queue.hpp"

namespace tarry::sim {

/// What a fiber has done since it last chose to block. The sleeps that spin detection imposes do not reset
/// these counters. See spin_detection.hpp.
struct SpinCounters {
  std::uint64_t clock_reads = 0;
  std::uint64_t reads_since_sleep = 0;  ///< Clock reads since the last imposed sleep.
  /// Counts the polls with a zero timeout that found nothing, by the first descriptor in the poll.
  std::vector<std::pair<int, std::uint64_t>> empty_polls{};
  Duration time_slept{};  ///< The total length of the imposed sleeps.

  void reset() {
    clock_reads = reads_since_sleep = 0;
    empty_polls.clear();
    time_slept = {};
  }
};

/// The state of one simulated thread. A fiber has a stack of its own, like a thread, but it is never
/// interrupted: it runs until it blocks, finishes or is switched at a call. The scheduler owns every fiber,
/// finished or not, until the run ends.
struct Fiber {
  enum class State : std::uint8_t { runnable, blocked, finished };

  std::size_t id = 0;  ///< Fibers are numbered in the order in which they were spawned.
  Process* process = nullptr;
  std::string name;
  State state = State::runnable;

  Instant deadline = never;  ///< Set while the fiber is blocked with a timeout.
  boost::intrusive::set_member_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> by_deadline;
  bool timed_out = false;          ///< The latest wait ended at its deadline.
  bool polling = false;            ///< The fiber is blocked until one of the sockets that it watches changes.
  bool has_woken_another = false;  ///< Through a lock or a condition, since its last chance to switch.
  WaitQueue* waiting_in = nullptr;  ///< The queue that the fiber is blocked in, if any.
  Fiber* previous = nullptr;        ///< With `next`, the fiber's neighbours in that queue.
  Fiber* next = nullptr;

  // Inputs to spin detection.
  int locks_held = 0;
  bool runs_librdkafka_timers = false;  ///< The fiber is the main thread of a librdkafka client.
  SpinCounters spin_counters;

  WaitQueue joiners;       ///< Fibers that wait for this one to finish.
  void* result = nullptr;  ///< What the thread's function returned, for `pthread_join`.
  ThreadLocals thread_locals;
  /// Set if the fiber runs a thread of another process. It says where that thread is, for the watchdog.
  std::function<std::string()> explain_stall;
};

/// Names the fiber and its host, for an error message.
inline std::string describe(const Fiber& fiber) {
  return "the thread \"" + fiber.name + "\" of " + fiber.process->host->name;
}

}  // namespace tarry::sim
