// The fault "rolling-restart" stops each broker or each instance in turn, in an orderly way. Each stays down
// for the fault's `for`, and the next waits as long again.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {
namespace {

void restart_broker(ActiveFault& fault, Testbed& testbed, int broker, Instant until) {
  const auto on_back_late = [&fault](Instant time) {
    fault.event().until = std::max(fault.event().until, time);
  };
  const Testbed::BrokerOutage outage =
      testbed.restart_broker({broker, /*failover=*/true, until, on_back_late});
  fault.took_effect = fault.took_effect || outage.was_up;
  if (outage.start_broker) fault.later_steps.emplace(until, outage.start_broker);
}

void restart_instance(ActiveFault& fault, Testbed& testbed, int instance, Instant until) {
  if (testbed.nodes().stop(instance)) {
    fault.took_effect = true;
    testbed.add_event(props::StopRequested{testbed.now(), instance});
  }
  fault.later_steps.emplace(until, [&testbed, instance] { testbed.nodes().allow_restart(instance); });
}

}  // namespace

void inject_rolling_restart(ActiveFault& fault, Testbed& testbed) {
  const Fault& plan = fault.plan();
  const Duration down = plan.lasts.value_or(Duration::zero());
  const auto restart = plan.of == NodeKind::brokers ? restart_broker : restart_instance;
  Instant until = fault.planned_end();
  for (int node = 1; node <= nodes_to_restart(plan, testbed.scenario()); ++node, until += 2 * down) {
    fault.later_steps.emplace(until - down, [=, &fault, &testbed] { restart(fault, testbed, node, until); });
    fault.event().until = until;
  }
}

}  // namespace tarry::sim
