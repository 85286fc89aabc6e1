#include "sim/faults/kinds.hpp"

#include <algorithm>

namespace tarry::sim {

const std::vector<FaultKind>& fault_kinds() {
  static const std::vector<FaultKind> kinds{
      {"rebalance", {}, {}, inject_rebalance},
      {"join", {}, {}, inject_join},
      {"leave", {"instance"}, {"for"}, inject_leave},
      {"crash", {"instance"}, {"for"}, inject_crash},
      {"freeze", {"instance", "for"}, {}, inject_freeze},
      {"isolate", {"instance", "for"}, {"broker"}, inject_isolate},
      {"slow-network", {"latency", "for"}, {}, inject_slow_network},
      {"clock-jump", {"instance", "by", "for"}, {}, inject_clock_jump},
      {"expand", {"topic", "partitions"}, {}, inject_expand},
      {"broker-restart", {"broker", "for"}, {"failover"}, inject_broker_restart},
      {"sink-fail", {}, {"mode", "route", "topic", "key", "over", "probability", "for"}, inject_sink_fail},
  };
  return kinds;
}

const FaultKind& find_fault_kind(const std::string& name) {
  return *std::ranges::find(fault_kinds(), name, &FaultKind::name);
}

}  // namespace tarry::sim
