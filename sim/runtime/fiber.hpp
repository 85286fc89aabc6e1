#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "sim/runtime/process.hpp"
#include "sim/runtime/thread_locals.hpp"
#include "sim/runtime/wait_queue.hpp"

namespace tarry::sim {

/// What a fiber has done since it last waited for something. See spin.hpp.
struct SpinCounters {
  std::uint64_t clock_reads = 0;
  std::uint64_t unpaid_reads = 0;
  std::map<int, std::uint64_t> fruitless_polls{};  ///< By their first descriptor.
  Duration charged{};
};

/// A simulated thread. The scheduler owns it until the run ends.
struct Fiber {
  enum class State : std::uint8_t { runnable, blocked, finished };

  std::size_t id = 0;
  Process* process = nullptr;
  std::string name;
  State state = State::runnable;

  std::uint64_t waits = 0;  ///< Tells the timer of the present wait from those of earlier ones.
  bool timed_out = false;
  bool polling = false;
  WaitQueue* waiting_in = nullptr;
  Fiber* previous = nullptr;
  Fiber* next = nullptr;

  int locks_held = 0;
  bool runs_librdkafka_timers = false;
  SpinCounters spin_counters;

  WaitQueue joiners;
  void* result = nullptr;
  ThreadLocals locals;
};

inline std::string describe(const Fiber& fiber) {
  return "the thread \"" + fiber.name + "\" of " + fiber.process->host->name;
}

}  // namespace tarry::sim
