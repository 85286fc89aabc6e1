#pragma once

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim::traced {

/// What a program's descriptor refers to, if that is not a real file: a socket, a pipe, a timer and so on.
///
/// The process also has a real descriptor with the same number, which nothing is ever read from or written
/// to. So the kernel still hands out the numbers, keeps the flags, and answers `fstat`.
///
/// No method blocks. Those that return a `long` give a count, or an error as a negative errno.
class OpenFile {
 public:
  OpenFile() = default;
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  virtual ~OpenFile() = default;

  /// The poll(2) events that hold now.
  virtual int readiness() { return 0; }
  /// Takes up to `most` bytes. With `peek` they stay in the file.
  virtual long read(std::string& /*bytes*/, std::size_t /*most*/, bool /*peek*/) { return -EAGAIN; }
  virtual long write(std::string_view /*bytes*/) { return -EINVAL; }

  /// Differs after each event that an edge-triggered epoll must report.
  virtual std::uint64_t version() { return changes_; }
  /// From now on, a change of the file wakes the running fiber if that is polling.
  virtual void watch() {
    if (std::ranges::count(watchers_, FiberScheduler::running()) == 0)
      watchers_.push_back(FiberScheduler::running());
  }

  bool is_nonblocking = false;
  Duration read_timeout = never;  ///< A socket's SO_RCVTIMEO.

 protected:
  void changed() {
    ++changes_;
    for (Fiber* fiber : watchers_) {
      if (fiber->polling) Simulation::current().scheduler().wake(*fiber);
    }
  }

 private:
  std::uint64_t changes_ = 0;
  std::vector<Fiber*> watchers_;
};

}  // namespace tarry::sim::traced
