#pragma once

#include <queue>
#include <string>
#include <vector>

#include "sim/base/random.hpp"
#include "sim/base/time.hpp"
#include "sim/runtime/wait_queue.hpp"

namespace tarry::sim {

/// A simulated machine. Faults of a host, such as a wrong clock or a cut link, outlast a restart of its
/// process.
struct Host {
  std::string name;
  int instance = 0;  ///< The number of the instance that runs here, from 1. Zero on any other host.
  Duration wall_clock_offset{};  ///< How far this host's wall clock is ahead of the true time.
  std::string folder{};          ///< An instance's real folder, which may not exist yet.
};

/// A simulated process: a group of fibers and sockets that is killed or frozen as a whole. All simulated
/// processes share the real process's memory, including its global variables.
struct Process {
  Host* host;
  Random library_random;  ///< Supplies the process's calls of `rand_r` and of OpenSSL's generator.
  Random link_jitter;     ///< Varies the latency of the connections that this process opens.
  bool alive = true;
  int freeze_count = 0;                 ///< Freezes can overlap. The process runs only while this is zero.
  std::vector<Fiber*> frozen_fibers{};  ///< Fibers that became runnable during a freeze.
  WaitQueue futex_waiters{};            ///< Fibers that are blocked on any futex. See libc/futex.cpp.
  std::queue<void*> quarantine{};       ///< Freed memory that may not be reused yet. See libc/memory.cpp.
};

}  // namespace tarry::sim
