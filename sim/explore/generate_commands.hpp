#pragma once

#include <vector>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Draws an operator's command for that time, and usually the one that should follow it: a `resume` after a
/// `pause`, or a `redrive` after a `skip`.
std::vector<Fault> draw_commands(const Scenario& scenario, Instant at, bool always_resume);

/// Draws a pause of the route, and nearly always its resume.
std::vector<Fault> draw_pause(const Scenario& scenario, const Route& route, Instant at, bool always_resume);

}  // namespace tarry::sim
