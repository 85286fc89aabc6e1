#include "sim/run/run.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>

#include "engine/core/probe.hpp"
#include "engine/core/target.hpp"
#include "sim/run/folder.hpp"
#include "sim/run/heap.hpp"
#include "sim/run/play.hpp"
#include "sim/run/run_log.hpp"
#include "sim/world/refusal.hpp"

namespace tarry::sim {
namespace {

double in_seconds(auto length) { return std::chrono::duration<double>{length}.count(); }

props::Ordering promised(Ordering ordering) {
  if (ordering == Ordering::key) return props::Ordering::key;
  return ordering == Ordering::partition ? props::Ordering::partition : props::Ordering::none;
}

props::Contract contract_of(const Scenario& scenario) {
  const Expectations& expect = scenario.expect;
  props::Contract contract{.late = expect.late,
                           .recovery = recovery(scenario),
                           .duplicates = expect.duplicates,
                           .buffered = expect.buffered,
                           .dead_lettered = expect.dead_lettered};
  for (const Route& route : scenario.config.routes) {
    contract.routes.push_back({
        .name = route.name,
        .from = route.from,
        .delay = route.delay,
        .ordering = promised(route.ordering),
        .kafka_target = has_kafka_target(route),
        .url_target = has_url_target(route),
        .exactly_once = route.guarantee == Guarantee::exactly_once,
        .gives_up = route.on_give_up != GiveUp::block,
        .patience = route.retry.max_attempts ? Duration::zero() : route.retry.give_up_after,
        .scheduled = route.schedule != Schedule::none,
        .grace = scenario.subject == "tarry" ? std::optional{route.grace} : std::nullopt,
    });
  }
  return contract;
}

void judge(const props::Evidence& evidence, const Expectations& expect, Result& result) {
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
  for (std::size_t i = 0; i < core::probe_names.size(); ++i) {
    counts.emplace(core::probe_names.at(i), core::probe_counts.at(i));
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
  Played played;
  played.history.reserve(count_records(*request.scenario) * 5 / 2);
  Simulation simulation{request.seed};
  simulation.network().set_tap(wire_tap(played.wire, trace));
  try {
    played.ineffective_faults = play(*request.scenario, simulation, played.history);
  } catch (const HarnessError& error) {
    played.error = error.what();
    played.bad_input = dynamic_cast<const ScenarioRefused*>(&error) != nullptr;
  }
  played.length = simulation.now();
  if (!request.out.empty()) played.log = *log;
  return conclude(request, played, started, trace);
}

Result conclude(const RunRequest& request, const Played& played,
                std::chrono::steady_clock::time_point started, std::string* trace) {
  Result result = harness_failure(request, played.error);
  result.bad_input = played.bad_input;
  result.ineffective_faults = played.ineffective_faults;
  result.live = played.live;
  const props::History& history = played.history;
  Digest digest = played.wire;
  std::string lines;
  for (const props::Event& event : history) {
    const std::string line = props::to_json(event);
    digest.add(line);
    if (trace != nullptr || !request.out.empty()) lines.append(line).push_back('\n');
  }
  if (trace != nullptr) *trace += lines;

  const props::Contract contract = contract_of(*request.scenario);
  const props::Evidence evidence{history, contract};
  result.tally = props::tally(evidence);
  if (result.error.empty()) judge(evidence, request.scenario->expect, result);
  if (request.scenario->subject == "tarry" && !played.live) result.probes = read_probes();
  result.digest = fmt::format("{:016x}", digest.value());
  result.recovery_s = in_seconds(contract.recovery);
  result.virtual_s = in_seconds(played.length);
  result.wall_s = in_seconds(std::chrono::round<Duration>(std::chrono::steady_clock::now() - started));

  if (!request.out.empty()) fill_folder(request, lines, played.log, evidence, result);
  return result;
}

}  // namespace tarry::sim
