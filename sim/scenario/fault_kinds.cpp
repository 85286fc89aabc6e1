#include "sim/scenario/fault_kinds.hpp"

#include <algorithm>

namespace tarry::sim {

const std::vector<FaultKind>& fault_kinds() {
  static const std::vector<FaultKind> kinds{
      {"rebalance", {}, {}},
      {"join", {}, {}},
      {"leave", {"instance"}, {"for"}},
      {"crash", {"instance"}, {"for"}},
      {"freeze", {"instance", "for"}, {}},
      {"isolate", {"instance", "for"}, {"broker", "direction"}},
      {"slow-network", {"latency", "for"}, {}},
      {"clock-jump", {"instance", "by", "for"}, {}},
      {"expand", {"topic", "partitions"}, {}},
      {"broker-restart", {"broker", "for"}, {"failover"}},
      {"sink-fail", {}, {"mode", "route", "topic", "key", "over", "probability", "for"}},
      {"quota", {"rate", "for"}, {}},
      {"rolling-restart", {"of", "for"}, {}},
      {"delay-request", {"request", "for"}, {}},
      {"recreate", {"topic"}, {"partitions", "for"}},
      {"command", {"run"}, {}},
  };
  return kinds;
}

const std::vector<std::string>& delayable_requests() {
  static const std::vector<std::string> names{"Produce",         "Fetch",
                                              "ListOffsets",     "Metadata",
                                              "OffsetCommit",    "OffsetFetch",
                                              "FindCoordinator", "JoinGroup",
                                              "SyncGroup",       "Heartbeat",
                                              "LeaveGroup",      "ConsumerGroupHeartbeat",
                                              "InitProducerId",  "AddPartitionsToTxn",
                                              "AddOffsetsToTxn", "TxnOffsetCommit",
                                              "EndTxn",          "OffsetForLeaderEpoch",
                                              "CreateTopics",    "CreatePartitions",
                                              "DeleteTopics",    "DeleteRecords"};
  return names;
}

const FaultKind& find_fault_kind(const std::string& name) {
  return *std::ranges::find(fault_kinds(), name, &FaultKind::name);
}

}  // namespace tarry::sim
