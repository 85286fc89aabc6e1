#pragma once

#include <string>
#include <vector>

#include "props/history/history.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Plays the scenario until every record is settled and every fault's window has closed, or until nothing
/// has moved for long after that. Returns the faults that never took effect, in words.
/// Throws HarnessError, and `history` then has what happened so far.
std::vector<std::string> execute(const Scenario& scenario, Simulation& simulation, props::History& history);

}  // namespace tarry::sim
