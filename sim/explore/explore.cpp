#include "sim/explore/explore.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "sim/explore/generate.hpp"
#include "sim/run/runner.hpp"

namespace tarry::sim {
namespace {

constexpr std::uint64_t repeat_every = 16;

std::string file_stem(std::string_view check, Seed seed) {
  return fmt::format("{}-{}", check, static_cast<std::uint64_t>(seed));
}

void record(const ExploreOptions& plan, const Scenario& scenario, const Result& result,
            ExploreReport& report) {
  if (result.bad_input) throw ConfigError{result.error};
  ++report.runs;
  report.virtual_s += result.virtual_s;
  for (const auto& [probe, count] : result.probes) report.probes[probe] += count > 0 ? 1 : 0;
  if (result.verdict != Verdict::pass) {
    report.failed_seeds.push_back(static_cast<std::uint64_t>(scenario.seed));
  }
  for (Failure& failure : failures_of(scenario, result)) {
    if (std::ranges::count(report.failures, failure.check, &Failure::check) > 0) continue;
    failure.file = plan.out / (file_stem(failure.check, scenario.seed) + ".toml");
    save(failure);
    report.failures.push_back(std::move(failure));
  }
}

}  // namespace

ExploreReport hunt(const ExploreOptions& plan, const std::function<void(const ExploreReport&)>& on_progress) {
  const auto started = std::chrono::steady_clock::now();
  ExploreReport report;
  const auto found_enough = [&] { return !plan.keep_going && !report.failures.empty(); };
  const auto out_of_time = [&] {
    return plan.time_limit && std::chrono::steady_clock::now() - started >= *plan.time_limit;
  };

  Runner runner{plan.jobs};
  for (std::uint64_t n = plan.shard; n < plan.runs.value_or(UINT64_MAX) && !found_enough() && !out_of_time();
       n += plan.shards) {
    const auto seed = static_cast<Seed>(static_cast<std::uint64_t>(plan.first_seed) + n);
    const auto scenario =
        std::make_shared<Scenario>(generate_scenario(seed, {plan.config, plan.subject != "tarry"}));
    scenario->subject = plan.subject;
    const bool twice = n / plan.shards % repeat_every == 0;
    const auto receive = [&, scenario, twice](const Result& result) {
      if (found_enough()) return;  // So that the count of runs does not depend on the jobs.
      report.repeated += twice ? 1 : 0;
      record(plan, *scenario, result, report);
      on_progress(report);
    };
    const RunRequest request{.scenario = scenario.get(), .seed = seed};
    if (twice) {
      runner.run_twice(request, plan.out / file_stem("determinism", seed), receive);
    } else {
      runner.run_once(request, receive);
    }
  }
  if (!found_enough()) runner.finish();
  return report;
}

}  // namespace tarry::sim
