#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_clock_jump(Injection& injection) {
  const Duration by = injection.fault.by;
  Host& host = injection.world.instances.host(injection.fault.instance);
  // The checks allow for exactly the step, and for nothing else.
  injection.line().effects = {.delays = false, .clock_step = by};
  injection.took_effect = by != Duration::zero();
  host.wall_clock_offset += by;
  injection.heal = [&host, by] { host.wall_clock_offset -= by; };
}

}  // namespace tarry::sim
