#pragma once

#include <cstdint>
#include <unordered_map>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Tells, without running it, how much a scenario differs from those that were run. A run costs far more
/// than a draw, so it pays to draw several scenarios and run only the most novel.
///
/// It counts combinations of traits: two settings, a setting and a fault with or without the kind of route,
/// and two faults that overlap.
class Novelty {
 public:
  void note_run(const Scenario& scenario);
  [[nodiscard]] bool has_runs() const { return !runs_by_combination_.empty(); }
  /// Higher for a scenario with more combinations that were seldom run, for one that is quicker to run, and
  /// for one whose faults excuse fewer records.
  [[nodiscard]] double of(const Scenario& scenario) const;

 private:
  std::unordered_map<std::uint64_t, std::uint32_t> runs_by_combination_;
};

}  // namespace tarry::sim
