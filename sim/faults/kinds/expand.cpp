// The fault "expand" adds partitions to a topic.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_expand(ActiveFault& fault, Testbed& testbed) {
  testbed.add_event(props::TopicGrew{testbed.now(), fault.plan().topic, fault.plan().partitions});
  testbed.grow_topic(fault.plan().topic, fault.plan().partitions);
  fault.took_effect = true;
}

}  // namespace tarry::sim
