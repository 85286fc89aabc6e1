#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_clock_jump(ActiveFault& active_fault) {
  const Duration by = active_fault.fault.by;
  Host& host = active_fault.testbed.instances.host(active_fault.fault.instance);
  // The checks allow for exactly the step, and for nothing else.
  active_fault.line().effects = {.opens_window = false, .clock_step = by};
  active_fault.took_effect = by != Duration::zero();
  host.wall_clock_offset += by;
  active_fault.heal = [&host, by] { host.wall_clock_offset -= by; };
}

}  // namespace tarry::sim
