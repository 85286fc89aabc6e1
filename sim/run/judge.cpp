#include "sim/run/judge.hpp"

#include <algorithm>

namespace tarry::sim {
namespace {

double in_seconds(Duration length) { return std::chrono::duration<double>{length}.count(); }

/// A negative scenario passes if it breaks every check that it names. Any other passes if it breaks none.
void apply_checks(const props::HistoryIndex& index, Result& result) {
  const std::vector<std::string>& expected = index.spec->expected_violations;
  result.violations = props::find_violations(index);
  for (const std::string& check : expected) {
    if (std::ranges::count(result.violations, check, &props::Violation::check) == 0) {
      result.missing_violations.push_back(check);
    }
  }
  const bool as_expected = expected.empty() ? result.violations.empty() : result.missing_violations.empty();
  result.verdict = as_expected ? Verdict::pass : Verdict::fail;
}

/// The run passes only if the assertion is all that its scenario expects to fail.
void judge_failed_assertion(const std::string& message, const props::Spec& spec, Result& result) {
  result.violations = {{.check = props::assertion_check, .count = 1, .example = message}};
  result.warning = "the run ended at the failed assertion, so the other checks were not applied";
  const bool as_expected = spec.expected_violations == std::vector<std::string>{props::assertion_check};
  result.verdict = as_expected ? Verdict::pass : Verdict::fail;
}

/// The scenario's `recovery`, or else the longest allowance that an obstacle has.
Duration longest_allowance(const props::HistoryIndex& index) {
  Duration longest{};
  for (const props::HistoryIndex::RouteIndex& route : index.routes)
    longest =
        std::max({longest, route.obstacles->allowances().retry, route.obstacles->allowances().takeover});
  return index.spec->recovery.value_or(longest);
}

}  // namespace

void judge(const props::HistoryIndex& index, Result& result) {
  result.skipped_checks = index.spec->skipped_checks;
  result.expected_violations = index.spec->expected_violations;
  result.stats = props::compute_stats(index);
  result.recovery_s = in_seconds(longest_allowance(index));
  result.virtual_s = in_seconds(index.end);

  const auto& ends = index.events.all<props::RunEnded>();
  const props::RunEnded end = ends.empty() ? props::RunEnded{} : *ends.back();
  result.error = end.error;
  if (end.failed_assertion) {
    judge_failed_assertion(*end.failed_assertion, *index.spec, result);
  } else if (end.error.empty()) {
    apply_checks(index, result);
  }
}

std::vector<std::string> checks_other_than(const std::vector<std::string>& chosen,
                                           const std::vector<std::string>& must_fail) {
  if (chosen.empty()) return {};
  std::vector<std::string> names = props::check_names();
  std::erase_if(names, [&](const std::string& name) {
    return name == props::assertion_check || std::ranges::count(chosen, name) > 0 ||
           std::ranges::count(must_fail, name) > 0;
  });
  return names;
}

}  // namespace tarry::sim
