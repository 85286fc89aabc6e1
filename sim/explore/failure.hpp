#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/run/result.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// A scenario and one thing that is wrong with its run.
struct Failure {
  Scenario scenario;
  std::string check;  ///< A check's name, or "harness" or "determinism" for a run that could not be judged.
  std::string example;
  std::filesystem::path file{};
};

/// One for each check that the run violated, or one for its error.
std::vector<Failure> failures_of(const Scenario& scenario, const Result& result);

/// Replaces `failure.file`, whole or not at all, with the scenario, the versions, and the command that
/// replays it.
void save(const Failure& failure);

}  // namespace tarry::sim
