#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "props/history/obstacle_events.hpp"
#include "sim/base/time.hpp"

namespace tarry::sim {

/// Tells from the answers to one repeated request when a real cluster is slower than usual.
///
/// A transaction takes about ten round trips. So an answer is slow if it takes a tenth of the bound on
/// lateness longer than the fastest answer did. A cluster that is always that slow excuses nothing.
class SlowAnswers {
 public:
  explicit SlowAnswers(Duration late) : margin_{std::max<Duration>(late / 10, min_margin)} {}

  /// The event to record, if the answer was slow.
  std::optional<props::NetworkSlow> observe(Instant asked, Instant answered) {
    const Duration took = answered - asked;
    fastest_ = std::min(fastest_, took);
    if (took - fastest_ < margin_) return std::nullopt;
    return props::NetworkSlow{asked, answered, took / 2};
  }

 private:
  /// A tight bound must not turn ordinary jitter into excuses.
  static constexpr std::chrono::milliseconds min_margin{100};

  Duration margin_;
  Duration fastest_ = Duration::max();
};

}  // namespace tarry::sim
