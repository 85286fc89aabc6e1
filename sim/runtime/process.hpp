#pragma once

#include <string>
#include <vector>

#include "sim/base/random.hpp"
#include "sim/base/time.hpp"
#include "sim/runtime/wait_queue.hpp"

namespace tarry::sim {

/// A machine. What is wrong with it outlasts a restart of its process.
struct Host {
  std::string name;
  int instance = 0;  ///< The engine instance that runs here, counted from 1, or 0.
  Duration wall_clock_offset{};
};

/// Owns fibers and sockets, and can be killed or frozen as a whole.
struct Process {
  Host* host;
  Random library_random;  ///< Behind rand_r and OpenSSL.
  Random link_jitter;
  bool alive = true;
  int freezes = 0;
  std::vector<Fiber*> held{};  ///< Ready to run once it thaws.
  WaitQueue futex_waiters{};
};

}  // namespace tarry::sim
