#include "sim/explore/explore.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "sim/explore/generate.hpp"
#include "sim/explore/vary_faults.hpp"
#include "sim/run/runner.hpp"

namespace tarry::sim {
namespace {

/// One run in this many is repeated on a scrambled heap, to test determinism.
constexpr std::uint64_t repeat_every = 16;

std::string file_stem(std::string_view check, Seed seed) {
  return fmt::format("{}-{}", check, static_cast<std::uint64_t>(seed));
}

Scenario scenario_for(Seed seed, const ExploreOptions& options) {
  if (options.base) return vary_faults(*options.base, seed, options.fault_kinds);
  const bool is_engine = options.subject == engine_subject;
  Scenario scenario = generate_scenario(
      seed, {.config = options.config, .basic_only = !is_engine, .fault_kinds = options.fault_kinds});
  scenario.subject = options.subject;
  Expectations& expect = scenario.expect;
  expect.checks = options.checks;
  if (options.late) {
    expect.late = *options.late;
  } else if (!is_engine && expect.checks.empty()) {
    expect.checks = props::check_names();
    std::erase(expect.checks, "late");
    std::erase(expect.checks, props::custom_check);
  }
  return scenario;
}

void add_to_report(const ExploreOptions& options, const Scenario& scenario, const Result& result,
                   ExploreReport& report) {
  if (result.bad_input) throw ConfigError{result.error};
  ++report.runs;
  report.virtual_s += result.virtual_s;
  report.checked.push_back(result.stats.checked);
  for (const auto& [probe, count] : result.probes) report.probes[probe] += count > 0 ? 1 : 0;
  for (const Fault& fault : scenario.faults) ++report.faults[fault.kind];
  if (result.verdict != Verdict::pass) {
    report.failed_seeds.push_back(static_cast<std::uint64_t>(scenario.seed));
  }
  for (Failure& failure : failures_of(scenario, result)) {
    if (std::ranges::count(report.failures, failure.check, &Failure::check) > 0) continue;
    failure.file = options.out / (file_stem(failure.check, scenario.seed) + ".toml");
    save_failure(failure);
    report.failures.push_back(std::move(failure));
  }
}

}  // namespace

ExploreReport explore(const ExploreOptions& options,
                      const std::function<void(const ExploreReport&)>& on_progress) {
  const auto started = std::chrono::steady_clock::now();
  ExploreReport report;
  const auto stopped_by_failure = [&] { return !options.keep_going && !report.failures.empty(); };
  const auto out_of_time = [&] {
    return options.time_limit && std::chrono::steady_clock::now() - started >= *options.time_limit;
  };

  Runner runner{options.jobs};
  for (std::uint64_t n = options.shard_index;
       n < options.runs.value_or(UINT64_MAX) && !stopped_by_failure() && !out_of_time();
       n += options.shard_count) {
    const auto seed = static_cast<Seed>(static_cast<std::uint64_t>(options.first_seed) + n);
    const auto scenario = std::make_shared<Scenario>(scenario_for(seed, options));
    const bool twice = n / options.shard_count % repeat_every == 0;
    const auto receive = [&, scenario, twice](const Result& result) {
      // Runs after the first failure are ignored, so that the report does not depend on the number of jobs.
      if (stopped_by_failure()) return;
      report.repeated_runs += twice ? 1 : 0;
      add_to_report(options, *scenario, result, report);
      on_progress(report);
    };
    const RunRequest request{.scenario = scenario.get(), .seed = seed};
    if (twice) {
      runner.run_twice(request, options.out / file_stem(determinism_check, seed), receive);
    } else {
      runner.run_once(request, receive);
    }
  }
  if (!stopped_by_failure()) runner.finish();
  return report;
}

}  // namespace tarry::sim
