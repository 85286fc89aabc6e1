#include "sim/cli/failure_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/cli/terminal.hpp"
#include "sim/explore/shrink.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {

Duration read_duration_flag(const char* flag, const std::string& text) {
  try {
    const Duration length = duration_from_text(text);
    if (length < Duration::zero()) throw ConfigError{"it must not be negative"};
    return length;
  } catch (const ConfigError& error) {
    throw ConfigError{fmt::format("{}: {}", flag, error.what())};
  }
}

Duration shrink_time(const ShrinkFlags& flags, bool is_program) {
  if (!flags.shrink_for.empty()) return read_duration_flag("--shrink-for", flags.shrink_for);
  return std::chrono::seconds{is_program ? 180 : 30};
}

ExitCode exit_code(const std::vector<Failure>& failures) {
  const auto unjudged = [](const Failure& failure) {
    return failure.check == harness_check || failure.check == determinism_check;
  };
  if (std::ranges::any_of(failures, unjudged)) return ExitCode::harness_error;
  return failures.empty() ? ExitCode::passed : ExitCode::failed;
}

void announce_and_shrink(Failure& failure, std::size_t jobs, Duration limit) {
  fmt::print(stderr, "shrinking {} for up to {}\n", failure.file.string(), duration_to_text(limit));
  shrink(failure, jobs, limit);
}

void print_failure(const Failure& failure) {
  fmt::print("{}: {}\n  {} (faults: {}, records: {})\n", failure.check, printable(failure.example, "\n  "),
             failure.file.string(), failure.scenario.faults.size(), count_records(failure.scenario));
  for (const std::string& note : failure.notes) fmt::print("  {}\n", printable(note, "\n  "));
}

}  // namespace tarry::sim
