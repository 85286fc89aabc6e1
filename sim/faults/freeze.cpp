#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_freeze(ActiveFault& active_fault) {
  Process* process = active_fault.testbed.instances.process(active_fault.fault.instance);
  if (process == nullptr) return;
  active_fault.line().effects = {
      .may_lose_commits = true, .cuts_off_kafka = true, .cuts_off_receivers = true};
  active_fault.took_effect = true;
  FiberScheduler::freeze(*process);
  active_fault.heal = [process] { Simulation::current().scheduler().thaw(*process); };
}

}  // namespace tarry::sim
