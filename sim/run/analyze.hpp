#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/base/digest.hpp"
#include "sim/run/result.hpp"
#include "sim/run/run_request.hpp"

// The second half of every run, simulated or live: from what was observed to a verdict and files.
namespace tarry::sim {

/// What a run observed, before any check is applied.
struct RunOutput {
  std::chrono::steady_clock::time_point started{};  ///< In real time.
  props::History history{};
  Duration length{};  ///< On the run's own clock.
  std::vector<std::string> ineffective_faults{};
  std::vector<std::string> unsupported_requests{};
  std::vector<std::string> refused_addresses{};
  std::vector<std::string> hints{};
  std::string warning{};
  std::optional<Duration> session_timeout{};  ///< What the subject asked the brokers for.
  std::map<std::string, std::uint64_t> probes{};
  Digest wire{};  ///< A hash of the traffic on the simulated network.
  std::string log{};
  /// The message of the engine's assertion that cut the run short, if one did.
  std::optional<std::string> failed_assertion{};
  std::optional<std::string> failed_invariant{};  ///< What the scenario's invariant printed, if it failed.
  std::string error{};                            ///< Why the run cannot be judged, or empty.
  bool bad_input = false;  ///< Whether the scenario, and not the harness, is to blame for the error.
  bool live = false;

  /// Sets `error` and `bad_input` from the exception that ended the run.
  void set_error(const std::runtime_error& exception);
};

/// Ends the history, judges it, completes the digest, and writes the output folder if the request names
/// one. If `trace` is not null, the history's JSON lines are appended to it. Throws HarnessError.
Result analyze(const RunRequest& request, RunOutput& output, std::string* trace = nullptr);

/// The result of a run that could not be judged, with the verdict `error`.
Result error_result(const RunRequest& request, std::string error);

}  // namespace tarry::sim
