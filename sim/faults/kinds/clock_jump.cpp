// The fault "clock-jump" steps the wall clock of an instance's host, and steps it back when the fault heals.

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {

void inject_clock_jump(ActiveFault& fault, SimulatedTestbed& testbed) {
  const Duration step = fault.plan().by;
  Host& host = testbed.host_of(fault.plan().instance);
  fault.event().by = step;
  fault.took_effect = step != Duration::zero();
  host.wall_clock_offset += step;
  fault.heal = [&host, step,
                end = testbed.begin(props::ClockOff{testbed.now(), never, host.instance, step})] {
    host.wall_clock_offset -= step;
    end();
  };
}

}  // namespace tarry::sim
