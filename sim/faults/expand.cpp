#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_expand(Injection& injection) {
  injection.line().effects.moves_keys = true;
  injection.world.cluster.grow(injection.fault.topic, injection.fault.partitions);
  injection.took_effect = true;
}

}  // namespace tarry::sim
