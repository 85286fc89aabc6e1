#include "sim/run/scenario_spec.hpp"

#include <algorithm>

#include "props/checks/verdict.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

props::Ordering to_spec_ordering(Ordering ordering) {
  if (ordering == Ordering::key) return props::Ordering::key;
  return ordering == Ordering::partition ? props::Ordering::partition : props::Ordering::none;
}

/// A check that must fail is always applied, so that a negative scenario keeps its meaning under `--checks`.
/// So is `assertion`, because a failed assertion leaves no complete history for the other checks.
std::vector<std::string> skipped_checks(const Expectations& expect) {
  if (expect.checks.empty()) return {};
  std::vector<std::string> names = props::check_names();
  std::erase_if(names, [&](const std::string& name) {
    return name == props::assertion_check || std::ranges::count(expect.checks, name) > 0 ||
           std::ranges::count(expect.violations, name) > 0;
  });
  return names;
}

}  // namespace

props::Spec spec_of(const Scenario& scenario, bool live) {
  const Expectations& expect = scenario.expect;
  props::Spec spec{.late = expect.late,
                   .late_max = expect.late_max,
                   .commit_lag = expect.commit_lag,
                   .recovery = recovery(scenario),
                   .duplicates = expect.duplicates,
                   .buffered = expect.buffered,
                   .dead_lettered = expect.dead_lettered,
                   .skipped_checks = skipped_checks(expect),
                   .observes_stores = !live};
  const bool is_engine = scenario.subject == engine_subject;
  for (const Route& route : scenario.config.routes) {
    spec.routes.push_back({
        .name = route.name,
        .from = route.from,
        .delay = route.delay,
        .ordering = to_spec_ordering(route.ordering),
        .kafka_target = targets_kafka(route),
        .url_target = targets_url(route),
        .exactly_once = route.guarantee == Guarantee::exactly_once,
        .gives_up = route.on_give_up != GiveUp::block,
        .min_retry_time = route.retry.max_attempts ? Duration::zero() : route.retry.give_up_after,
        .scheduled = route.schedule != Schedule::none,
        .grace = is_engine ? std::optional{route.grace} : std::nullopt,
        .waits_for_due_time = is_engine || route.delay > Duration::zero() || route.schedule != Schedule::none,
        .group = route.group,
    });
  }
  return spec;
}

}  // namespace tarry::sim
