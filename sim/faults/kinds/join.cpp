// The fault "join" starts one more instance.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_join(ActiveFault& fault, Testbed& testbed) {
  const int instance = testbed.nodes().add();
  fault.event().instance = instance;
  fault.took_effect = true;
}

}  // namespace tarry::sim
