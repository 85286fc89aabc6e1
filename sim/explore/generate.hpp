#pragma once

#include <optional>

#include "sim/scenario/scenario.hpp"

namespace rc {
template <typename T>
class Gen;
}  // namespace rc

namespace tarry::sim {

/// Whole scenarios that the engine should pass, with the bounds of bounds.hpp. Given a configuration, they
/// keep it as it is and vary the world around it. They shrink by `simplifications`.
rc::Gen<Scenario> any_scenario(const std::optional<Config>& config = std::nullopt);

/// The one that `seed` picks, to be run with that seed.
Scenario generate_scenario(Seed seed, const std::optional<Config>& config);

}  // namespace tarry::sim
