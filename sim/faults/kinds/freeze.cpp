// The fault "freeze" suspends every thread of an instance, as a long garbage collection or SIGSTOP would.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_freeze(ActiveFault& fault, Testbed& testbed) {
  const BackendTraits traits = testbed.traits();
  fault.took_effect = testbed.nodes().is_running(fault.plan().instance);
  if (fault.took_effect || traits.excuses_ineffective_freeze) {
    fault.effects() = {
        .may_lose_commits = true, .cuts_off_kafka = true, .cuts_off_receivers = traits.has_receivers};
  }
  fault.heal = testbed.nodes().freeze(fault.plan().instance);
}

}  // namespace tarry::sim
