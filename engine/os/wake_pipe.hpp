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

/// An WakeEvent for a thread that also waits for a socket.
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

  void sleep(Duration at_most, pollfd socket = {.fd = -1, .events = 0, .revents = 0}) {
    std::array awaited{pollfd{ends_[0], POLLIN, 0}, socket};
    const auto length = std::chrono::ceil<std::chrono::milliseconds>(std::max(at_most, Duration::zero()));
    poll(awaited.data(), awaited.size(), static_cast<int>(length.count()));
    std::array<char, 256> rings{};
    if (awaited[0].revents != 0) std::ignore = read(ends_[0], rings.data(), rings.size());
  }

 private:
  std::array<int, 2> ends_{};
};

}  // namespace tarry::os
