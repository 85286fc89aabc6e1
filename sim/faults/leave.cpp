#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_leave(Injection& injection) {
  injection.took_effect = injection.world.instances.stop(injection.fault.instance);
  injection.keep_instance_down();
}

}  // namespace tarry::sim
