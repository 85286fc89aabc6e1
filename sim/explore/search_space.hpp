#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/explore/explore.hpp"
#include "sim/explore/generate.hpp"
#include "sim/explore/generate_faults.hpp"

namespace tarry::sim {

/// The scenarios that one exploration may run. A correct subject passes all of them.
class SearchSpace {
 public:
  /// The options must outlive it.
  explicit SearchSpace(const ExploreOptions& options) : options_{&options} {}

  /// The scenario that belongs to the seed.
  [[nodiscard]] Scenario draw(Seed seed) const;
  [[nodiscard]] FaultOptions fault_options() const;
  /// The scenario with other faults, which must be in order of time and follow `fault_options`. It is
  /// adjusted as a drawn scenario is, and gets its own bounds.
  [[nodiscard]] Scenario with_faults(Scenario scenario, std::vector<Fault> faults) const;

  /// Says what is varied, and for what kind of subject. Spaces with the same name can share a corpus.
  [[nodiscard]] std::string name() const;
  /// Makes a scenario from a space of the same name into one of this space, unless it does not fit.
  [[nodiscard]] std::optional<Scenario> adopt(const Scenario& scenario) const;

 private:
  [[nodiscard]] bool is_for_engine() const;
  [[nodiscard]] GeneratorOptions generator_options() const;
  [[nodiscard]] Scenario with_subject_and_checks(Scenario scenario) const;

  const ExploreOptions* options_;
};

}  // namespace tarry::sim
