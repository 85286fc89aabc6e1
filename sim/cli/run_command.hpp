#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/cli/scenario_flags.hpp"
#include "sim/run/live_run.hpp"

namespace tarry::sim {

/// The arguments of `tarry-sim run`, as the user typed them. An empty string means that the flag is not
/// given. docs/scenarios.md describes them.
struct RunFlags : ScenarioFlags {
  std::vector<std::string> paths;  ///< Scenario files, and folders to search for them.
  std::uint64_t seeds = 1;         ///< How many consecutive seeds each scenario is run with.
  std::vector<std::string> set;
  std::string shard = "1/1";
  std::string keep = "all";
  bool twice = false;
  bool verbose = false;
  std::string out;
  bool no_plots = false;
  bool json = false;
  std::string junit;
  LiveOptions live;
};

/// `tarry-sim run`: runs scenarios, prints their results, and returns the worst exit code of any run. A file
/// that does not parse is reported, and the others run. A bad flag throws ConfigError before anything runs.
ExitCode run_command(const RunFlags& flags);

}  // namespace tarry::sim
