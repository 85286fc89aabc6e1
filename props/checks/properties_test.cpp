// Tests the guarantees as properties of whole random scenarios.
// `tarry-sim explore` does the same search for longer.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "sim/explore/generate.hpp"
#include "sim/run/known_names.hpp"
#include "sim/run/runner.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/scenario/print.hpp"

namespace tarry::sim {

// NOLINTNEXTLINE(readability-identifier-naming): the name that rapidcheck looks for.
void showValue(const Scenario& scenario, std::ostream& out) { out << to_toml(scenario); }

namespace {

Result run_forked(const Scenario& scenario, bool twice = false) {
  Result outcome;
  Runner runner{1};
  const RunRequest request{.scenario = &scenario, .seed = scenario.seed};
  const auto keep = [&](const Result& result) { outcome = result; };
  if (twice) {
    runner.run_twice(request, "", keep);
  } else {
    runner.run_once(request, keep);
  }
  runner.finish();
  RC_ASSERT(outcome.error == "");  // NOLINT(readability-container-size-empty): this shows the error.
  return outcome;
}

void require_passes(const Result& result, const std::string& check) {
  for (const props::Violation& violation : result.violations) {
    if (violation.check == check) RC_FAIL(violation.example);
  }
}

/// Generates a scenario. All properties start from the same seed, so each first discards a different number
/// of draws (`stream`) in order to get scenarios of its own.
Scenario random_scenario(int stream) {
  for (; stream > 0; --stream) *rc::gen::just(stream);
  return *any_scenario();
}

RC_GTEST_PROP(Property, RecordsKeepTheirOrder, ()) {
  require_passes(run_forked(random_scenario(0)), "order");
}

RC_GTEST_PROP(Property, NothingIsLostOrAltered, ()) {
  const Result result = run_forked(random_scenario(1));
  require_passes(result, "loss");
  require_passes(result, "integrity");
  const props::RunStats& stats = result.stats;
  RC_ASSERT(stats.delivered + stats.dead_lettered + stats.dropped + stats.held + stats.cancelled >=
            stats.produced);
}

RC_GTEST_PROP(Property, NothingIsEarlyOrLate, ()) {
  const Result result = run_forked(random_scenario(2));
  require_passes(result, "early");
  require_passes(result, "late");
}

RC_GTEST_PROP(Property, OnlyAFaultRepeatsARecord, ()) {
  require_passes(run_forked(random_scenario(3)), "duplicate");
}

RC_GTEST_PROP(Property, WhatIsCancelledStaysCancelled, ()) {
  const auto cancels = [](const Scenario& scenario) {
    return std::ranges::any_of(scenario.workloads,
                               [](const Workload& workload) { return workload.cancel > 0; });
  };
  require_passes(run_forked(*rc::gen::suchThat(any_scenario(), cancels)), "cancel");
}

RC_GTEST_PROP(Property, ASeedReplaysExactly, ()) { RC_ASSERT(!run_forked(random_scenario(4), true).differs); }

RC_GTEST_PROP(Property, APrintedScenarioParsesToItself, (const std::vector<char>& text)) {
  Scenario scenario = *any_scenario();
  for (const char c : text) scenario.description += c >= 0 ? std::string{c} : "延";
  RC_ASSERT(parse_scenario(to_toml(scenario), "printed.toml", known_names()) == scenario);
}

}  // namespace
}  // namespace tarry::sim
