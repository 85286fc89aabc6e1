#include "sim/faults/injection.hpp"

#include <algorithm>

#include "engine/kafka/properties.hpp"

namespace tarry::sim {
namespace {

/// The first time from `from` on at which no crash or leave keeps the instance down.
Instant next_time_up(const Scenario& scenario, int instance, Instant from) {
  for (const Fault& fault : scenario.faults) {
    const bool takes_it_down = fault.instance == instance && (fault.kind == "crash" || fault.kind == "leave");
    if (takes_it_down && fault.at <= from) from = std::max(from, fault.end());
  }
  return from;
}

}  // namespace

Instant next_time_with_an_instance(const Scenario& scenario, const Fault& fault) {
  Instant soonest = never;
  int instance = 0;
  while (instance < scenario.instances) {
    soonest = std::min(soonest, next_time_up(scenario, ++instance, fault.at));
  }
  for (const Fault& other : scenario.faults) {
    if (other.kind == "join") {
      soonest = std::min(soonest, next_time_up(scenario, ++instance, std::max(other.at, fault.at)));
    }
  }
  return soonest;
}

Injection::Injection(World& target, const Fault& planned)
    : world{target}, fault{planned}, line_{target.history->size()} {
  world.history->emplace_back(props::Fault{.t = Simulation::current().now(),
                                           .kind = fault.kind,
                                           .until = fault.lasts ? fault.end() : fault.at,
                                           .instance = fault.instance,
                                           .route = fault.route});
}

void Injection::mark_as_outage() {
  line().effects.cuts_off_kafka = true;
  line().effects.may_cost_membership = true;
  line().effects.outlasts_session = fault.lasts >= kafka::timeouts(world.scenario->config.kafka).session;
}

void Injection::keep_instance_down() {
  if (!fault.lasts) line().until = next_time_with_an_instance(*world.scenario, fault);
  heal = [this] { world.instances.restore(fault.instance); };
}

}  // namespace tarry::sim
