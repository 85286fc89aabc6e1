#pragma once

#include <optional>

#include "sim/scenario/scenario.hpp"

namespace rc {
template <typename T>
class Gen;
}  // namespace rc

// Generates random scenarios that a correct engine passes. docs/exploring.md lists what they contain.
namespace tarry::sim {

struct GeneratorOptions {
  /// If set, every scenario has this engine configuration. Only the cluster, workloads and faults vary.
  std::optional<Config> config{};
  /// Generates only what a subject other than Tarry's engine can be expected to handle: at-least-once routes
  /// with a fixed delay and a Kafka target, with no retry limits, permanent refusals or faults on one key.
  /// Sends always succeed in the end, and no order is promised that would need the expansion gate.
  bool basic_only = false;
  std::vector<std::string> fault_kinds{};  ///< If not empty, only these are drawn.
};

/// A rapidcheck generator of scenarios, for property tests. Each scenario has the expectations from
/// bounds.hpp, and rapidcheck shrinks it with the steps in simplify.hpp.
rc::Gen<Scenario> any_scenario(const GeneratorOptions& options = {});

/// Makes a generated scenario meet the assumptions, and sets its expectations. Call it after changing its
/// faults.
void adjust_to_faults(Scenario& scenario, const GeneratorOptions& options);

/// Returns the scenario that belongs to `seed`, which also becomes the scenario's own seed.
Scenario generate_scenario(Seed seed, const GeneratorOptions& options = {});

}  // namespace tarry::sim
