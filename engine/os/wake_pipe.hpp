#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <tuple>

#include "tarry/config.hpp"

namespace tarry::os {

/// Like a WakeEvent, but for a thread that must also wake when a socket is ready. Any thread may call
/// `signal`. The constructor throws std::system_error if it cannot create its pipe.
class WakePipe {
 public:
  WakePipe() {
    if (pipe2(ends_.data(), O_CLOEXEC | O_NONBLOCK) != 0)
      throw std::system_error{errno, std::generic_category(), "pipe"};
  }
  WakePipe(const WakePipe&) = delete;
  WakePipe& operator=(const WakePipe&) = delete;
  ~WakePipe() {
    for (const int end : ends_) close(end);
  }

  void signal() { std::ignore = write(ends_[1], "", 1); }

  /// Returns after a signal, when `socket` is ready, or when the time is up.
  void sleep(Duration at_most, pollfd socket = {.fd = -1, .events = 0, .revents = 0}) {
    std::array descriptors{pollfd{ends_[0], POLLIN, 0}, socket};
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(std::max(at_most, Duration::zero()));
    poll(descriptors.data(), descriptors.size(), static_cast<int>(timeout.count()));
    std::array<char, 256> signals{};
    if (descriptors[0].revents != 0) std::ignore = read(ends_[0], signals.data(), signals.size());
  }

 private:
  std::array<int, 2> ends_{};
};

}  // namespace tarry::os
