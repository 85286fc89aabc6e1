#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "sim/base/digest.hpp"
#include "sim/run/result.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

struct RunRequest {
  const Scenario* scenario = nullptr;
  std::string name{};
  Seed seed{};
  std::filesystem::path out{};  ///< The run's own folder, or empty for no files.
  bool plots = true;
  bool verbose = false;  ///< The log also goes to standard error.
};

/// Simulates, judges, and writes the run's files. It leaves the simulated processes' memory behind and
/// changes the default logger, so it is meant for a forked child. With a `trace`, each thing that goes into
/// the digest is also appended to that as a line.
Result run(const RunRequest& request, std::string* trace = nullptr);

/// What came of playing a scenario, before it is judged.
struct RunOutput {
  props::History history{};
  Duration length{};
  std::vector<std::string> ineffective_faults{};
  Digest wire{};
  std::string log{};
  std::string error{};
  bool bad_input = false;
  bool live = false;
};

/// Judges it, and writes the run's files.
Result analyze(const RunRequest& request, const RunOutput& output,
               std::chrono::steady_clock::time_point started, std::string* trace);

/// For a run that gave no result of its own.
Result harness_failure(const RunRequest& request, std::string error);

}  // namespace tarry::sim
