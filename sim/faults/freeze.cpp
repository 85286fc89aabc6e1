#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_freeze(Injection& injection) {
  Process* process = injection.world.instances.process(injection.fault.instance);
  if (process == nullptr) return;
  injection.line().effects = {.silences_instance = true, .cuts_off_kafka = true, .cuts_off_peers = true};
  injection.took_effect = true;
  Scheduler::freeze(*process);
  injection.heal = [process] { Simulation::current().scheduler().thaw(*process); };
}

}  // namespace tarry::sim
