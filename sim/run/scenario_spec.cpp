#include "sim/run/scenario_spec.hpp"

#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

props::Ordering to_spec_ordering(Ordering ordering) {
  if (ordering == Ordering::key) return props::Ordering::key;
  return ordering == Ordering::partition ? props::Ordering::partition : props::Ordering::none;
}

}  // namespace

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
        .ordering = to_spec_ordering(route.ordering),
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

}  // namespace tarry::sim
