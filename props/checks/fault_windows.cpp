#include "props/checks/fault_windows.hpp"

#include <algorithm>

namespace tarry::props {

FaultWindows::FaultWindows(std::span<const Fault* const> faults, const Route& route, const Spec& spec)
    : late_{spec.late} {
  std::vector<Window> raw{{Instant::zero(), startup_window}};
  for (const Fault* fault : faults) {
    if (!fault->effects.opens_window) continue;
    raw.push_back({fault->t, window_end(*fault, spec)});
    if (fault->effects.moves_keys && route.ordering == Ordering::key) {
      raw.push_back({raw.back().begin + route.delay, raw.back().end + route.delay});
    }
  }
  std::ranges::sort(raw, {}, &Window::begin);
  for (const Window& window : raw) {
    if (windows_.empty() || window.begin > windows_.back().end) windows_.push_back(window);
    windows_.back().end = std::max(windows_.back().end, window.end);
  }
}

Instant FaultWindows::deadline(Instant ready) const {
  // The last window that has begun by the time the record would otherwise be late.
  const auto beyond = std::ranges::upper_bound(windows_, ready + late_, {}, &Window::begin);
  const Instant from = beyond == windows_.begin() ? ready : std::max(ready, std::prev(beyond)->end);
  return from == never ? never : from + late_;
}

}  // namespace tarry::props
