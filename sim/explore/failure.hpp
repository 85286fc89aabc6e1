#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/run/result.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// The value of `Failure::check` for a run that behaved differently when it was repeated.
inline constexpr std::string_view determinism_check = "determinism";
/// The value of `Failure::check` for a run that could not be judged for any other reason.
inline constexpr std::string_view harness_check = "harness";

/// How far a fault was moved in one direction.
struct WindowEdge {
  Instant fails_at;                    ///< The furthest time at which the check still failed.
  std::optional<Instant> passes_at{};  ///< The nearest time beyond that at which it held.
};

/// What one fault has to do with a failure.
struct FaultRole {
  bool is_needed;
  WindowEdge earliest;
  WindowEdge latest;
};

/// A scenario, and one check that its run failed. Exploration finds failures, and shrinking simplifies them.
struct Failure {
  Scenario scenario;
  std::string check;                 ///< The name of a check, or one of the two names above.
  std::string example;               ///< A description of the earliest violation, or the error message.
  std::filesystem::path file{};      ///< Where `save_failure` writes the scenario.
  std::vector<std::string> notes{};  ///< See `Result::notes`.
  std::optional<std::vector<FaultRole>> fault_roles{};  ///< One for each fault, once the root cause is known.
  std::size_t count = 1;                                ///< The runs that failed for this cause.
  std::filesystem::path report{};                       ///< Its report.html, if one was written.
};

/// Returns one failure for each check that the run violated, or a single one if it could not be judged.
std::vector<Failure> failures_of(const Scenario& scenario, const Result& result);

/// Whether the run failed this check, or could not be judged in the same way.
bool fails_same_check(const Result& result, const Failure& failure);

/// Writes the scenario to `failure.file`, below comments that give the failure, the versions and the command
/// that replays it. The file is replaced atomically. Throws HarnessError.
void save_failure(const Failure& failure);

}  // namespace tarry::sim
