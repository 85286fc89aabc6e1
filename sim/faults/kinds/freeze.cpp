// The fault "freeze" suspends every thread of an instance, as a long garbage collection or SIGSTOP would.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_freeze(ActiveFault& fault, Testbed& testbed) {
  const int instance = fault.plan().instance;
  fault.took_effect = testbed.nodes().is_running(instance);
  if (!fault.took_effect) return;
  fault.heal = [end = testbed.begin(
                    props::Unreachable{testbed.now(), never, instance, props::Unreachable::Cause::frozen}),
                thaw = testbed.nodes().freeze(instance)] {
    thaw();
    end();
  };
}

}  // namespace tarry::sim
