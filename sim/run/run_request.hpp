#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/base/random.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/scenario/setting.hpp"

namespace tarry::sim {

/// Asks for one run, simulated or live: which scenario, with which seed, and which files to write.
struct RunRequest {
  const Scenario* scenario = nullptr;  ///< It must outlive the run.
  std::string name{};                  ///< What the result calls the scenario.
  Settings settings{};                 ///< Those that were applied to the scenario, for the result to name.
  Seed seed{};
  std::filesystem::path out{};      ///< The run's output folder, or empty for no files.
  bool plots = true;                ///< Whether the output folder gets the pictures and the report.
  bool out_only_if_failed = false;  ///< A run that passes leaves no output folder.
  bool wants_coverage = false;
  std::vector<std::string> root_cause{};  ///< Sentences for the report.
  bool verbose = false;                   ///< Whether the log also goes to standard error.
  std::filesystem::path scratch{};        ///< An empty folder for the instances' files. Runner provides it.
};

}  // namespace tarry::sim
