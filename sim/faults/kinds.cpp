#include "sim/faults/kinds.hpp"

#include <map>

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject(ActiveFault& active_fault) {
  static const std::map<std::string, void (*)(ActiveFault&)> kinds{
      {"rebalance", inject_rebalance},
      {"join", inject_join},
      {"leave", inject_leave},
      {"crash", inject_crash},
      {"freeze", inject_freeze},
      {"isolate", inject_isolate},
      {"slow-network", inject_slow_network},
      {"clock-jump", inject_clock_jump},
      {"expand", inject_expand},
      {"broker-restart", inject_broker_restart},
      {"sink-fail", inject_sink_fail},
  };
  kinds.at(active_fault.fault.kind)(active_fault);
}

}  // namespace tarry::sim
