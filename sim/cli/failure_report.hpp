#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sim/cli/scenario_flags.hpp"
#include "sim/explore/diagnose.hpp"
#include "sim/run/result.hpp"

// What the commands `explore` and `shrink` have in common: both shrink failures and report them.
namespace tarry::sim {

/// The flags that both commands take, as the user typed them.
struct ShrinkFlags : ScenarioFlags {
  std::string out = "out";
  std::string shrink_for;
};

/// Parses the value of a flag as a duration that is not negative. Throws a ConfigError that names the flag.
Duration read_duration_flag(const char* flag, const std::string& text);

/// Gives the time that `--shrink-for` allows. A program's runs are slow, so it gets longer by default.
DiagnoseOptions diagnose_options(const ShrinkFlags& flags, bool is_program);

/// The check and its example, the root cause, and the files, each on a line.
std::string failure_summary(const Failure& failure);

/// Prints that on standard output.
void print_failure(const Failure& failure);

/// The exit code of a command that found these failures. A run that could not be judged takes precedence.
ExitCode exit_code(const std::vector<Failure>& failures);

}  // namespace tarry::sim
