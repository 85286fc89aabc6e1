#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_crash(Injection& injection) {
  injection.line().effects.silences_instance = true;
  injection.took_effect = injection.world.instances.crash(injection.fault.instance);
  injection.keep_instance_down();
}

}  // namespace tarry::sim
