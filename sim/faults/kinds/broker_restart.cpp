// The fault "broker-restart" stops a broker, and starts it again when the fault heals.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_broker_restart(ActiveFault& fault, Testbed& testbed) {
  const Fault& plan = fault.plan();
  const Testbed::BrokerOutage outage = testbed.restart_broker({
      .broker = plan.broker,
      .failover = plan.failover,
      .until = fault.planned_end(),
      .on_back_late = [&fault](Instant time) { fault.event().until = time; },
  });
  fault.took_effect = outage.was_up;
  fault.heal = outage.start_broker;
}

}  // namespace tarry::sim
