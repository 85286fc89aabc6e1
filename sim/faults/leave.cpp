#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_leave(Injection& injection) {
  const int instance = injection.fault.instance;
  Instances& instances = injection.world.instances;
  if (!injection.fault.lasts)
    injection.line.until = next_time_with_an_instance(*injection.world.scenario, injection.fault);
  injection.took_effect = instances.stop(instance);
  injection.heal = [&instances, instance] { instances.restore(instance); };
}

}  // namespace tarry::sim
