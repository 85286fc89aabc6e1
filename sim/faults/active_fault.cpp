#include "sim/faults/active_fault.hpp"

#include <algorithm>

namespace tarry::sim {
namespace {

/// The first time, at or after `from`, at which no crash or leave keeps the instance down.
Instant next_time_up(const Scenario& scenario, int instance, Instant from) {
  for (const Fault& fault : scenario.faults) {
    const bool takes_it_down = fault.instance == instance && (fault.kind == "crash" || fault.kind == "leave");
    if (takes_it_down && fault.at <= from) from = std::max(from, fault.end());
  }
  return from;
}

/// The first time, at or after `from`, at which the scenario has some instance running. It may be `never`.
Instant next_time_with_an_instance(const Scenario& scenario, Instant from) {
  Instant soonest = never;
  int instance = 0;
  while (instance < scenario.instances) soonest = std::min(soonest, next_time_up(scenario, ++instance, from));
  for (const Fault& fault : scenario.faults) {
    if (fault.kind == "join") {
      soonest = std::min(soonest, next_time_up(scenario, ++instance, std::max(fault.at, from)));
    }
  }
  return soonest;
}

}  // namespace

ActiveFault::ActiveFault(Testbed& testbed, const Fault& planned) : testbed_{&testbed}, plan_{&planned} {
  start_ = testbed.start_of(planned);
  event_index_ = testbed.add_event(props::Fault{.t = testbed.now(),
                                                .kind = planned.kind,
                                                .until = planned_end(),
                                                .instance = planned.instance,
                                                .route = planned.route,
                                                .broker = planned.broker});
}

void ActiveFault::keep_instance_down() {
  if (!plan_->lasts)
    event().until = std::max(start_, next_time_with_an_instance(testbed_->scenario(), plan_->at));
  heal = [this] { testbed_->nodes().allow_restart(plan_->instance); };
}

}  // namespace tarry::sim
