#include "sim/explore/vary_faults.hpp"

#include <algorithm>

#include "sim/explore/assumptions.hpp"
#include "sim/explore/draw.hpp"
#include "sim/explore/generate_faults.hpp"
#include "sim/scenario/fault_kinds.hpp"

namespace tarry::sim {
namespace {

/// A service may give up when its topic is gone. And Kafka's clients cannot guard against every request that
/// arrives late (KAFKA-17754).
std::vector<std::string> default_kinds(const Scenario& base) {
  std::vector<std::string> names;
  for (const FaultKind& kind : fault_kinds()) names.push_back(kind.name);
  if (base.subject == engine_subject) return names;
  std::erase(names, "recreate");
  std::erase(names, "delay-request");
  // An expansion would waive the only check. See below.
  if (base.expect.checks == std::vector<std::string>{"order"}) std::erase(names, "expand");
  return names;
}

/// An ordinary service keeps no key order while a topic grows, but it must still lose nothing. So the route
/// promises no order in such a run.
void waive_order_during_growth(Scenario& scenario) {
  for (Route& route : scenario.config.routes) {
    const auto breaks_order = [&](const Fault& fault) {
      return fault.kind == "expand" &&
             (fault.topic == route.to || (fault.topic == route.from && route.ordering == Ordering::key));
    };
    if (std::ranges::any_of(scenario.faults, breaks_order)) route.ordering = Ordering::none;
  }
}

}  // namespace

FaultOptions options_for_varying(const Scenario& base, const std::vector<std::string>& kinds) {
  return {.basic_only = base.subject != engine_subject,
          .kinds = kinds.empty() ? default_kinds(base) : kinds,
          .always_heal = true};
}

Scenario vary_faults(const Scenario& base, Seed seed, const std::vector<std::string>& kinds) {
  return replace_faults(
      base, seed, draw::with_seed(seed, [&] { return draw_faults(base, options_for_varying(base, kinds)); }),
      kinds);
}

Scenario replace_faults(Scenario base, Seed seed, std::vector<Fault> faults,
                        const std::vector<std::string>& kinds) {
  base.seed = seed;
  base.faults = std::move(faults);
  if (base.subject == engine_subject) {
    meet_assumptions(base, /*keep_config=*/true);
  } else if (kinds.empty()) {
    waive_order_during_growth(base);
  }
  return base;
}

}  // namespace tarry::sim
