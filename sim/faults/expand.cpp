#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_expand(ActiveFault& active_fault) {
  active_fault.line().effects.moves_keys = true;
  active_fault.testbed.cluster.grow(active_fault.fault.topic, active_fault.fault.partitions);
  active_fault.took_effect = true;
}

}  // namespace tarry::sim
