#pragma once

#include <optional>

#include "sim/scenario/scenario.hpp"

namespace rc {
template <typename T>
class Gen;
}  // namespace rc

namespace tarry::sim {

struct GeneratorOptions {
  /// If given, it is kept as it is, and the world varies around it.
  std::optional<Config> config{};
  /// For other subjects than the engine: routes only to topics, and no record refused or given up.
  bool plain = false;
};

/// Whole scenarios that the engine should pass, with the bounds of bounds.hpp. They shrink by
/// `simplifications`.
rc::Gen<Scenario> any_scenario(const GeneratorOptions& ground = {});

/// The one that `seed` picks, to be run with that seed.
Scenario generate_scenario(Seed seed, const GeneratorOptions& ground = {});

}  // namespace tarry::sim
