#include "sim/run/analyze.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>

#include "props/history/history_file.hpp"
#include "sim/base/scenario_refused.hpp"
#include "sim/run/history_digest.hpp"
#include "sim/run/judge.hpp"
#include "sim/run/output_folder.hpp"
#include "sim/run/scenario_spec.hpp"

namespace tarry::sim {

void RunOutput::set_error(const std::runtime_error& exception) {
  error = exception.what();
  bad_input = dynamic_cast<const ScenarioRefused*>(&exception) != nullptr ||
              dynamic_cast<const ConfigError*>(&exception) != nullptr;
}

Result analyze(const RunRequest& request, RunOutput& output, std::string* trace) {
  Result result = error_result(request, output.error);
  result.bad_input = output.bad_input;
  result.ineffective_faults = output.ineffective_faults;
  result.unsupported_requests = output.unsupported_requests;
  result.refused_addresses = output.refused_addresses;
  result.warning = output.warning;
  result.probes = output.probes;
  result.live = output.live;

  props::History& history = output.history;
  const Instant end = std::max(output.length, history.empty() ? Instant{} : props::time_of(history.back()));
  history.emplace_back(props::RunEnded{end, output.error, output.failed_assertion});
  add_to_digest(output.wire, history);
  result.digest = fmt::format("{:016x}", output.wire.value());
  if (trace != nullptr) {
    for (const props::Event& event : history) props::append_line(*trace, event);
  }

  // The invariant runs outside the simulation, so what it prints is no part of the digest.
  std::get<props::RunEnded>(history.back()).failed_invariant = output.failed_invariant;

  props::Spec spec = spec_of(*request.scenario, output.live);
  if (request.scenario->command) spec.timing.session = output.session_timeout.value_or(spec.timing.session);
  const props::HistoryIndex index{history, spec};
  judge(index, result);
  if (result.verdict != Verdict::pass) result.hints = output.hints;
  const auto took = std::chrono::round<Duration>(std::chrono::steady_clock::now() - output.started);
  result.wall_s = std::chrono::duration<double>{took}.count();

  if (request.wants_coverage) result.coverage = coverage_of(*request.scenario, index, output.probes);
  if (request.out.empty()) return result;
  if (request.out_only_if_failed && result.verdict == Verdict::pass) {
    std::filesystem::remove_all(request.out);
  } else {
    write_output_folder(request, output.log, index, result);
  }
  return result;
}

Result error_result(const RunRequest& request, std::string error) {
  return {.scenario = request.name,
          .settings = request.settings,
          .seed = request.seed,
          .librdkafka = rd_kafka_version_str(),
          .error = std::move(error)};
}

}  // namespace tarry::sim
