#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_leave(ActiveFault& active_fault) {
  active_fault.took_effect = active_fault.testbed.instances.stop(active_fault.fault.instance);
  active_fault.keep_instance_down();
}

}  // namespace tarry::sim
