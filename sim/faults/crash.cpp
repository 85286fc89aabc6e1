#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_crash(Injection& injection) {
  const int instance = injection.fault.instance;
  Instances& instances = injection.world.instances;
  if (!injection.fault.lasts)
    injection.line.until = next_time_with_an_instance(*injection.world.scenario, injection.fault);
  injection.line.effects.silences_instance = true;
  injection.took_effect = instances.crash(instance);
  injection.heal = [&instances, instance] { instances.restore(instance); };
}

}  // namespace tarry::sim
