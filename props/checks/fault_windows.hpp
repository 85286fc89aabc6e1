#pragma once

#include <span>
#include <vector>

#include "props/history/spec.hpp"

namespace tarry::props {

/// The group needs this long to form.
inline constexpr Duration startup_window = std::chrono::seconds{10};

/// When a fault's window closes: `recovery` after the fault ends, if it does.
inline Instant window_end(const Fault& fault, const Spec& spec) {
  return fault.until == never ? never : fault.until + spec.recovery;
}

inline bool applies_to_route(const Fault& fault, const Route& route) {
  return fault.route.empty() || fault.route == route.name;
}

/// The spans in which a record may be late, given the faults that can hold it up.
class FaultWindows {
 public:
  struct Window {
    Instant begin;
    Instant end;
  };

  FaultWindows(std::span<const Fault* const> faults, const Route& route, const Spec& spec);

  /// The last moment at which a record that became ready at `ready` is on time.
  [[nodiscard]] Instant deadline(Instant ready) const;
  /// Ascending, with those that overlap merged.
  [[nodiscard]] const std::vector<Window>& all() const { return windows_; }

 private:
  std::vector<Window> windows_;
  Duration late_;
};

}  // namespace tarry::props
