#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_join(Injection& injection) {
  injection.line().instance = injection.world.instances.add();
  injection.took_effect = true;
}

}  // namespace tarry::sim
