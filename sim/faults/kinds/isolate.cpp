// The fault "isolate" cuts an instance's host off from one broker or, if it names none, from everything. With
// a `direction`, traffic still passes the other way.

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {

void inject_isolate(ActiveFault& fault, SimulatedTestbed& testbed) {
  const Fault& plan = fault.plan();
  Network::Link link{
      .host = &testbed.host_of(plan.instance), .port = std::nullopt, .direction = plan.direction};
  if (plan.broker != 0) link.port = testbed.cluster().port(BrokerId{plan.broker});
  fault.heal = testbed.network().cut(link, [&fault, &testbed] {
    fault.took_effect = true;
    testbed.add_event(props::Unreachable{testbed.now(), fault.planned_end(), fault.plan().instance,
                                         props::Unreachable::Cause::cut_off});
  });
}

}  // namespace tarry::sim
