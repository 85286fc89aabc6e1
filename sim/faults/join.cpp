#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_join(ActiveFault& active_fault) {
  active_fault.line().instance = active_fault.testbed.instances.add();
  active_fault.took_effect = true;
}

}  // namespace tarry::sim
