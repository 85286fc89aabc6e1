#include "props/checks/fault_windows.hpp"

#include <algorithm>

namespace tarry::props {

FaultWindows::FaultWindows(std::span<const Fault* const> faults, const Route& route, const Spec& spec)
    : allowed_lateness_{spec.late} {
  std::vector<Window> unmerged{{Instant::zero(), startup_window}};
  for (const Fault* fault : faults) {
    if (!fault->effects.opens_window) continue;
    unmerged.push_back({fault->t, window_end(*fault, spec)});
    if (fault->effects.moves_keys && route.ordering == Ordering::key) {
      unmerged.push_back({unmerged.back().begin + route.delay, unmerged.back().end + route.delay});
    }
  }
  std::ranges::sort(unmerged, {}, &Window::begin);
  for (const Window& window : unmerged) {
    if (windows_.empty() || window.begin > windows_.back().end) windows_.push_back(window);
    windows_.back().end = std::max(windows_.back().end, window.end);
  }
}

Instant FaultWindows::deadline(Instant ready) const {
  // The window before `next` is the last one that has begun by the time the record would otherwise be late.
  const auto next = std::ranges::upper_bound(windows_, ready + allowed_lateness_, {}, &Window::begin);
  const Instant from = next == windows_.begin() ? ready : std::max(ready, std::prev(next)->end);
  return from == never ? never : from + allowed_lateness_;
}

}  // namespace tarry::props
