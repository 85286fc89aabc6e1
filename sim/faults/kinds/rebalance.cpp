// The fault "rebalance" makes the consumer group of every route rebalance.

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_rebalance(ActiveFault& fault, Testbed& testbed) {
  testbed.force_rebalance([&fault] { fault.took_effect = true; });
}

}  // namespace tarry::sim
