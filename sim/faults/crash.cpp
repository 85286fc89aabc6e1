#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_crash(ActiveFault& active_fault) {
  active_fault.line().effects.may_lose_commits = true;
  active_fault.took_effect = active_fault.testbed.instances.crash(active_fault.fault.instance);
  active_fault.keep_instance_down();
}

}  // namespace tarry::sim
