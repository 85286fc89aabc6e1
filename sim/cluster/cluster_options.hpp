#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/base/time.hpp"
#include "sim/runtime/socket.hpp"

namespace tarry::sim {

/// Topic settings under Kafka's names, such as "retention.ms".
using TopicSettings = std::map<std::string, std::string, std::less<>>;

/// What a simulated cluster starts with. docs/cluster.md lists the broker settings that are fixed.
struct ClusterOptions {
  struct Topic {
    std::string name{};
    std::int32_t partitions = 1;
    TopicSettings settings{};
  };

  std::vector<Port> ports{};  ///< One for each broker.
  std::vector<Topic> topics{};
  /// Groups whose coordinators are reported to the ObstacleObserver even before any client has asked for
  /// them.
  std::vector<std::string> groups{};
  bool auto_create_topics = false;
  std::size_t max_commit_metadata = 4096;                  ///< Kafka's `offset.metadata.max.bytes`.
  Duration latency{};                                      ///< One way, between two brokers.
  Duration min_session_timeout = std::chrono::seconds{6};  ///< Kafka's `group.min.session.timeout.ms`.
  Duration wall_at_start = wall_clock_at_start;            ///< The brokers' clock when the simulation began.
};

/// Ports for that many brokers, from Kafka's usual one on.
inline std::vector<Port> usual_ports(int brokers) {
  std::vector<Port> ports(static_cast<std::size_t>(brokers));
  for (std::uint16_t next = 9092; Port & port : ports) port = Port{next++};
  return ports;
}

}  // namespace tarry::sim
