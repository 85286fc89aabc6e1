// The fault "command" runs an operator's command, from a host of its own. Later faults do not wait for it.

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {

void inject_command(ActiveFault& fault, SimulatedTestbed& testbed) {
  testbed.start_command(fault.plan().run, [&fault] { fault.took_effect = true; });
}

}  // namespace tarry::sim
