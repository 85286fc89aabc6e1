#pragma once

#include <optional>
#include <string>

#include "sim/recorder/topic_dump.hpp"
#include "sim/run/run_request.hpp"

// What a run leaves for a scenario's own invariant, and the running of that invariant.
namespace tarry::sim {

/// Copies each instance's data folder to `data/N` in the run's folder. If the scenario has an invariant, also
/// writes each topic to `topics/NAME.jsonl`. A run with no output folder uses its scratch folder.
void save_final_state(const RunRequest& request, const TopicDumps& topics);

/// Runs the invariant on what `save_final_state` wrote. Returns its output if it does not hold. Throws
/// HarnessError if it gives no verdict.
std::optional<std::string> run_invariant(const Command& invariant, const RunRequest& request);

}  // namespace tarry::sim
