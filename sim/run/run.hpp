#pragma once

#include <filesystem>
#include <string>

#include "sim/run/result.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

struct RunRequest {
  const Scenario* scenario = nullptr;
  std::string name{};
  Seed seed{};
  std::filesystem::path out{};  ///< The run's own folder, or empty for no files.
  bool plots = true;
};

/// Simulates, judges, and writes the run's files. It leaves the simulated processes' memory behind and
/// changes the default logger, so it is meant for a forked child. With a `trace`, each thing that goes into
/// the digest is also appended to that as a line.
Result run(const RunRequest& request, std::string* trace = nullptr);

/// For a run that gave no result of its own.
Result harness_failure(const RunRequest& request, std::string error);

}  // namespace tarry::sim
