#pragma once

#include <vector>

#include "props/checks/excuses/obstacle.hpp"

namespace tarry::props {

/// A period in which an obstacle excuses lateness.
struct Window {
  Instant begin;
  Instant end;  ///< A record that is waiting before this time is held up.
  /// Until when such a record is excused. It is later than `end` only under `Spec::recovery`.
  Instant excuses_until = end;
  const Obstacle* obstacle = nullptr;
};

/// A set of windows that may overlap. A lookup takes logarithmic time, however many follow one another.
class Windows {
 public:
  Windows() = default;
  /// A record that one window excuses is also held up by the next, if that begins within `max_gap`.
  Windows(std::vector<Window> windows, Duration max_gap);

  /// The excuse for a record that is waiting at `time`, from the windows that begin by `begun_by`. It is just
  /// `time`, with no obstacle, if they have all ended.
  [[nodiscard]] Excuse excuse_at(Instant time, Instant begun_by) const;
  [[nodiscard]] bool overlap(Instant from, Instant to) const { return excuse_at(from, to).until > from; }
  /// The periods that the windows cover, in order of time and without overlaps.
  [[nodiscard]] std::vector<Window> merged() const;

 private:
  /// Sorted by `begin`. Each has the `end` and the obstacle of the last to end among itself and those before
  /// it, and the `excuses_until` that is reached by going from window to window.
  std::vector<Window> windows_;
};

}  // namespace tarry::props
