#include "props/checks/excuses/windows.hpp"

#include <algorithm>
#include <utility>

namespace tarry::props {

Windows::Windows(std::vector<Window> windows, Duration max_gap) : windows_{std::move(windows)} {
  std::ranges::stable_sort(windows_, {}, &Window::begin);
  for (std::size_t i = 1; i < windows_.size(); ++i) {
    const Window& before = windows_[i - 1];
    Window& window = windows_[i];
    if (before.end >= window.end) {
      window.end = before.end;
      window.obstacle = before.obstacle;
    }
    window.excuses_until = std::max(window.excuses_until, before.excuses_until);
  }
  for (std::size_t i = windows_.size(); i > 1; --i) {
    Window& before = windows_[i - 2];
    const Window& window = windows_[i - 1];
    if (window.begin <= saturating_add(before.excuses_until, max_gap))
      before.excuses_until = window.excuses_until;
  }
}

Excuse Windows::excuse_at(Instant time, Instant begun_by) const {
  const auto next = std::ranges::upper_bound(windows_, begun_by, {}, &Window::begin);
  if (next == windows_.begin() || std::prev(next)->end <= time) return {time};
  return {std::prev(next)->excuses_until, std::prev(next)->obstacle};
}

std::vector<Window> Windows::merged() const {
  std::vector<Window> periods;
  for (const Window& window : windows_) {
    if (periods.empty() || window.begin > periods.back().end) periods.push_back(window);
    periods.back().end = window.end;
  }
  return periods;
}

}  // namespace tarry::props
