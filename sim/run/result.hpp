#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "props/checks/verdict.hpp"
#include "sim/base/random.hpp"
#include "sim/run/coverage.hpp"
#include "sim/scenario/setting.hpp"

namespace tarry::sim {

/// `error` means that the run could not be judged.
enum class Verdict : std::uint8_t { pass, fail, error };

/// The exit codes of `tarry-sim`. After several runs, the program exits with the highest of their codes.
enum class ExitCode : std::uint8_t { passed = 0, failed = 1, bad_input = 2, harness_error = 3 };

/// The outcome of one run, simulated or live: its verdict, the checks that it broke, and its statistics.
struct Result {
  std::string scenario{};  ///< The scenario's name.
  Settings settings{};
  Seed seed{};
  Verdict verdict = Verdict::error;
  std::string digest{};
  std::string librdkafka{};  ///< The version that the run used.
  double virtual_s = 0;      ///< The length of the run on its own clock, in seconds.
  double wall_s = 0;         ///< The real time that the run and its checks took.
  double recovery_s = 0;     ///< The scenario's `recovery`, or else the longest allowance after an obstacle.
  props::RunStats stats{};
  std::vector<props::Violation> violations{};
  std::vector<std::string> expected_violations{};   ///< Checks that the scenario expected to fail.
  std::vector<std::string> missing_violations{};    ///< Checks that the scenario expected to fail, but held.
  std::vector<std::string> skipped_checks{};        ///< Checks that the scenario or `--checks` left out.
  std::vector<std::string> ineffective_faults{};    ///< Faults that changed nothing, such as "crash at 10s".
  std::vector<std::string> unsupported_requests{};  ///< Those that the simulated cluster refused, by name.
  std::vector<std::string> refused_addresses{};     ///< Those that a program tried outside the simulation.
  std::vector<std::string> hints{};               ///< Likely causes of a failure that the checks cannot name.
  std::string error{};                            ///< Why the run could not be judged.
  bool bad_input = false;                         ///< The scenario, not the harness, caused the error.
  bool differs = false;                           ///< The error is that a repeat of the run was different.
  std::map<std::string, std::uint64_t> probes{};  ///< How often the engine reached each probe.
  std::string warning{};                          ///< A remark that does not affect the verdict.
  std::string out{};                              ///< The output folder, or empty if none was written.
  bool live = false;
  Coverage coverage{};  ///< Empty unless the request wanted it.

  [[nodiscard]] ExitCode exit_code() const;
  /// The refused addresses and the hints, as sentences for a report.
  [[nodiscard]] std::vector<std::string> notes() const;
};

/// What reports call a run, such as "crash" or "crash cluster.latency=1ms".
inline std::string run_label(const std::string& scenario, const Settings& settings) {
  return settings.empty() ? scenario : scenario + ' ' + describe(settings);
}

/// The result as one line of JSON, as `run --json` prints it.
std::string to_json(const Result& result);
/// Reads what `to_json` wrote for a simulated run. A forked run returns its result to the parent this way.
Result result_from_json(std::string_view line);

}  // namespace tarry::sim
