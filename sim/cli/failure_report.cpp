#include "sim/cli/failure_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/cli/terminal.hpp"
#include "sim/explore/root_cause.hpp"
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

DiagnoseOptions diagnose_options(const ShrinkFlags& flags, bool is_program) {
  const Duration limit = flags.shrink_for.empty() ? std::chrono::seconds{is_program ? 180 : 30}
                                                  : read_duration_flag("--shrink-for", flags.shrink_for);
  return {flags.jobs, limit, [limit](const Failure& failure) {
            fmt::print(stderr, "shrinking {} for up to {}\n", failure.file.string(), duration_to_text(limit));
          }};
}

ExitCode exit_code(const std::vector<Failure>& failures) {
  const auto unjudged = [](const Failure& failure) {
    return failure.check == harness_check || failure.check == determinism_check;
  };
  if (std::ranges::any_of(failures, unjudged)) return ExitCode::harness_error;
  return failures.empty() ? ExitCode::passed : ExitCode::failed;
}

std::string failure_summary(const Failure& failure) {
  std::string text = fmt::format("{}: {}\n", failure.check, failure.example);
  for (const std::string& paragraph : explain_root_cause(failure)) text += paragraph + '\n';
  if (failure.count > 1) text += fmt::format("{} runs failed this way.\n", failure.count);
  text += fmt::format("{} (faults: {}, records: {})", failure.file.string(), failure.scenario.faults.size(),
                      count_records(failure.scenario));
  if (!failure.report.empty()) text += '\n' + failure.report.string();
  for (const std::string& note : failure.notes) text += '\n' + note;
  return text;
}

void print_failure(const Failure& failure) {
  fmt::print("{}\n", printable(failure_summary(failure), "\n  "));
}

}  // namespace tarry::sim
