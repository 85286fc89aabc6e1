// The fault "crash" kills an instance, which gets no chance to commit or to leave its groups.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_crash(ActiveFault& fault, Testbed& testbed) {
  fault.took_effect = testbed.nodes().kill(fault.plan().instance);
  fault.keep_instance_down();
}

}  // namespace tarry::sim
