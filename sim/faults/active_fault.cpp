#include "sim/faults/active_fault.hpp"

#include <algorithm>

#include "sim/scenario/engine_settings.hpp"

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

ActiveFault::ActiveFault(Testbed& target, const Fault& planned)
    : testbed{target}, fault{planned}, line_{target.history->size()} {
  testbed.history->emplace_back(props::Fault{.t = Simulation::current().now(),
                                             .kind = fault.kind,
                                             .until = fault.lasts ? fault.end() : fault.at,
                                             .instance = fault.instance,
                                             .route = fault.route});
}

void ActiveFault::mark_as_outage() {
  line().effects.cuts_off_kafka = true;
  line().effects.may_expel = true;
  line().effects.outlasts_session = fault.lasts >= client_timeouts(testbed.scenario->config.kafka).session;
}

void ActiveFault::keep_instance_down() {
  if (!fault.lasts) line().until = next_time_with_an_instance(*testbed.scenario, fault);
  heal = [this] { testbed.instances.restore(fault.instance); };
}

}  // namespace tarry::sim
