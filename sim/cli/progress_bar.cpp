#include "sim/cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "sim/cli/terminal.hpp"

namespace tarry::sim {

using namespace std::chrono_literals;

ProgressBar::ProgressBar() : on_terminal_{is_terminal(STDERR_FILENO)} {}

void ProgressBar::show(double done, std::string_view text) {
  if (Clock::now() - shown_ < (on_terminal_ ? 100ms : 10'000ms) && (drawn_ || !on_terminal_)) return;
  shown_ = Clock::now();
  if (!on_terminal_) {
    fmt::print(stderr, "{}\n", text);
    return;
  }
  constexpr std::size_t width = 20;
  const std::string bar(static_cast<std::size_t>(std::clamp(done, 0.0, 1.0) * width), '#');
  clear();
  fmt::print(stderr, "[{:.<{}}] {}", bar, width, text);
  drawn_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace tarry::sim
