#include "sim/run/run.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>

#include "engine/base/probe.hpp"
#include "sim/base/scenario_refused.hpp"
#include "sim/run/execute.hpp"
#include "sim/run/folder.hpp"
#include "sim/run/heap.hpp"
#include "sim/run/run_log.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

double in_seconds(auto length) { return std::chrono::duration<double>{length}.count(); }

props::Ordering promised(Ordering ordering) {
  if (ordering == Ordering::key) return props::Ordering::key;
  return ordering == Ordering::partition ? props::Ordering::partition : props::Ordering::none;
}

props::Spec spec_of(const Scenario& scenario) {
  const Expectations& expect = scenario.expect;
  props::Spec spec{.late = expect.late,
                   .recovery = recovery(scenario),
                   .duplicates = expect.duplicates,
                   .buffered = expect.buffered,
                   .dead_lettered = expect.dead_lettered};
  for (const Route& route : scenario.config.routes) {
    spec.routes.push_back({
        .name = route.name,
        .from = route.from,
        .delay = route.delay,
        .ordering = promised(route.ordering),
        .kafka_target = targets_kafka(route),
        .url_target = targets_url(route),
        .exactly_once = route.guarantee == Guarantee::exactly_once,
        .gives_up = route.on_give_up != GiveUp::block,
        .min_retry_time = route.retry.max_attempts ? Duration::zero() : route.retry.give_up_after,
        .scheduled = route.schedule != Schedule::none,
        .grace = scenario.subject == "tarry" ? std::optional{route.grace} : std::nullopt,
    });
  }
  return spec;
}

void judge(const props::HistoryIndex& evidence, const Expectations& expect, Result& result) {
  result.violations = props::find_violations(evidence);
  for (const std::string& check : expect.violations) {
    if (std::ranges::count(result.violations, check, &props::Violation::check) == 0) {
      result.missing_violations.push_back(check);
    }
  }
  const bool as_expected =
      expect.violations.empty() ? result.violations.empty() : result.missing_violations.empty();
  result.verdict = as_expected ? Verdict::pass : Verdict::fail;
}

Network::Tap wire_tap(Digest& digest, std::string* trace) {
  return [&digest, trace](const Socket& sender, std::string_view bytes) {
    const Instant now = Simulation::current().now();
    digest.add(static_cast<std::uint64_t>(now.count()))
        .add(static_cast<std::uint64_t>(sender.descriptor()))
        .add(bytes);
    if (trace == nullptr) return;
    fmt::format_to(std::back_inserter(*trace), "{} us: {} sends {} bytes, {:016x}\n", now.count(),
                   sender.owner()->host->name, bytes.size(), digest.value());
  };
}

std::map<std::string, std::uint64_t> read_probes() {
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t i = 0; i < probe_names.size(); ++i) {
    counts.emplace(probe_names.at(i), probe_counts.at(i));
  }
  return counts;
}

}  // namespace

Result harness_failure(const RunRequest& request, std::string error) {
  return {.scenario = request.name,
          .seed = request.seed,
          .librdkafka = rd_kafka_version_str(),
          .error = std::move(error)};
}

Result run(const RunRequest& request, std::string* trace) {
  const auto started = std::chrono::steady_clock::now();
  const std::shared_ptr<const std::string> log = capture_log(request.verbose);
  prepare_heap(count_records(*request.scenario));
  RunOutput output;
  output.history.reserve(count_records(*request.scenario) * 5 / 2);
  Simulation simulation{request.seed};
  simulation.network().set_tap(wire_tap(output.wire, trace));
  try {
    output.ineffective_faults = execute(*request.scenario, simulation, output.history);
  } catch (const HarnessError& error) {
    output.error = error.what();
    output.bad_input = dynamic_cast<const ScenarioRefused*>(&error) != nullptr;
  }
  output.length = simulation.now();
  if (!request.out.empty()) output.log = *log;
  return analyze(request, output, started, trace);
}

Result analyze(const RunRequest& request, const RunOutput& output,
               std::chrono::steady_clock::time_point started, std::string* trace) {
  Result result = harness_failure(request, output.error);
  result.bad_input = output.bad_input;
  result.ineffective_faults = output.ineffective_faults;
  result.live = output.live;
  const props::History& history = output.history;
  Digest digest = output.wire;
  std::string lines;
  for (const props::Event& event : history) {
    const std::string line = props::to_json(event);
    digest.add(line);
    if (trace != nullptr || !request.out.empty()) lines.append(line).push_back('\n');
  }
  if (trace != nullptr) *trace += lines;

  const props::Spec spec = spec_of(*request.scenario);
  const props::HistoryIndex evidence{history, spec};
  result.stats = props::compute_stats(evidence);
  if (result.error.empty()) judge(evidence, request.scenario->expect, result);
  if (request.scenario->subject == "tarry" && !output.live) result.probes = read_probes();
  result.digest = fmt::format("{:016x}", digest.value());
  result.recovery_s = in_seconds(spec.recovery);
  result.virtual_s = in_seconds(output.length);
  result.wall_s = in_seconds(std::chrono::round<Duration>(std::chrono::steady_clock::now() - started));

  if (!request.out.empty()) fill_folder(request, lines, output.log, evidence, result);
  return result;
}

}  // namespace tarry::sim
