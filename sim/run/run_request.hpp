#pragma once

#include <filesystem>
#include <string>

#include "sim/base/random.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Asks for one run, simulated or live: which scenario, with which seed, and which files to write.
struct RunRequest {
  const Scenario* scenario = nullptr;  ///< It must outlive the run.
  std::string name{};                  ///< What the result calls the scenario.
  Seed seed{};
  std::filesystem::path out{};      ///< The run's output folder, or empty for no files.
  bool plots = true;                ///< Whether the output folder gets the pictures and the report.
  bool verbose = false;             ///< Whether the log also goes to standard error.
  std::filesystem::path scratch{};  ///< An empty folder for the instances' files. Runner provides it.
};

}  // namespace tarry::sim
