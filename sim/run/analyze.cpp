#include "sim/run/analyze.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>

#include "sim/base/scenario_refused.hpp"
#include "sim/run/output_folder.hpp"
#include "sim/run/scenario_spec.hpp"

namespace tarry::sim {
namespace {

double in_seconds(auto length) { return std::chrono::duration<double>{length}.count(); }

/// A negative scenario passes if it breaks every check that it names. Any other passes if it breaks none.
void judge_history(const props::HistoryIndex& index, const Expectations& expect, Result& result) {
  result.violations = props::find_violations(index);
  for (const std::string& check : expect.violations) {
    if (std::ranges::count(result.violations, check, &props::Violation::check) == 0) {
      result.missing_violations.push_back(check);
    }
  }
  const bool as_expected =
      expect.violations.empty() ? result.violations.empty() : result.missing_violations.empty();
  result.verdict = as_expected ? Verdict::pass : Verdict::fail;
}

/// The run passes only if the assertion is all that its scenario expects to fail.
void judge_failed_assertion(const std::string& message, const Expectations& expect, Result& result) {
  result.violations = {{.check = props::assertion_check, .count = 1, .example = message}};
  result.warning = "the run ended at the failed assertion, so the other checks were not applied";
  const bool as_expected = expect.violations == std::vector<std::string>{props::assertion_check};
  result.verdict = as_expected ? Verdict::pass : Verdict::fail;
}

}  // namespace

void RunOutput::set_error(const std::runtime_error& exception) {
  error = exception.what();
  bad_input = dynamic_cast<const ScenarioRefused*>(&exception) != nullptr ||
              dynamic_cast<const ConfigError*>(&exception) != nullptr;
}

Result analyze(const RunRequest& request, const RunOutput& output, std::string* trace) {
  Result result = error_result(request, output.error);
  result.bad_input = output.bad_input;
  result.ineffective_faults = output.ineffective_faults;
  result.probes = output.probes;
  result.live = output.live;

  Digest digest = output.wire;
  std::string history_lines;
  for (const props::Event& event : output.history) {
    const std::string line = props::to_json(event);
    digest.add(line);
    if (trace != nullptr || !request.out.empty()) history_lines.append(line).push_back('\n');
  }
  if (trace != nullptr) *trace += history_lines;
  result.digest = fmt::format("{:016x}", digest.value());

  const props::Spec spec = spec_of(*request.scenario, output.live);
  result.skipped_checks = spec.skipped_checks;
  const props::HistoryIndex index{output.history, spec};
  result.stats = props::compute_stats(index);
  if (output.failed_assertion) {
    judge_failed_assertion(*output.failed_assertion, request.scenario->expect, result);
  } else if (output.error.empty()) {
    judge_history(index, request.scenario->expect, result);
  }
  result.recovery_s = in_seconds(spec.recovery);
  result.virtual_s = in_seconds(output.length);
  result.wall_s = in_seconds(std::chrono::round<Duration>(std::chrono::steady_clock::now() - output.started));

  if (!request.out.empty()) write_output_folder(request, history_lines, output.log, index, result);
  return result;
}

Result error_result(const RunRequest& request, std::string error) {
  return {.scenario = request.name,
          .seed = request.seed,
          .librdkafka = rd_kafka_version_str(),
          .error = std::move(error)};
}

}  // namespace tarry::sim
