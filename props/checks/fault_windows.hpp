#pragma once

#include <span>
#include <vector>

#include "props/history/spec.hpp"

namespace tarry::props {

/// A run starts with a fault window of this length, because the consumer group must first form.
inline constexpr Duration startup_window = std::chrono::seconds{10};

/// When a fault's window closes: the recovery time after the fault heals, or `never` if it does not heal.
inline Instant window_end(const Fault& fault, const Spec& spec) {
  return fault.until == never ? never : fault.until + spec.recovery;
}

/// The periods in which a record may be late: the startup window, and the windows of the faults that can
/// delay that record. The `late` check takes each record's deadline from here.
class FaultWindows {
 public:
  struct Window {
    Instant begin;
    Instant end;
  };

  /// `faults` are those that can delay the record. The object keeps no reference to any argument.
  FaultWindows(std::span<const Fault* const> faults, const Route& route, const Spec& spec);

  /// The last moment at which a record with this ready time may be delivered. That is `Spec::late` after the
  /// ready time. If a window is open at any point in between, it is `Spec::late` after that window's end.
  [[nodiscard]] Instant deadline(Instant ready) const;
  /// The windows in order of time. Windows that overlap are merged.
  [[nodiscard]] const std::vector<Window>& all() const { return windows_; }

 private:
  std::vector<Window> windows_;
  Duration allowed_lateness_;
};

}  // namespace tarry::props
