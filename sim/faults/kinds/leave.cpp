// The fault "leave" asks an instance to shut down in an orderly way.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_leave(ActiveFault& fault, Testbed& testbed) {
  fault.took_effect = testbed.nodes().stop(fault.plan().instance);
  if (fault.took_effect) testbed.add_event(props::StopRequested{testbed.now(), fault.plan().instance});
  fault.keep_instance_down();
}

}  // namespace tarry::sim
