#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/runtime/time.hpp"
#include "sim/runtime/wait_queue.hpp"

namespace tarry::sim {

/// Counted from 1.
enum class BrokerId : std::int32_t {};

/// What the wire layer knows of the mock's state. The mock has no call to ask it.
struct Topology {
  struct Partition {
    BrokerId leader{};
    std::int64_t end_offset = 0;
  };

  struct Topic {
    std::int32_t visible = 0;           ///< How many of the partitions exist so far.
    std::vector<Partition> partitions;  ///< All that it will ever have.
  };

  struct Coordinator {
    BrokerId broker{};
    Instant loaded_at{};  ///< When it has read the offsets of the group that it took over.
  };

  std::map<std::string, Topic, std::less<>> topics;
  std::map<std::string, Coordinator, std::less<>> coordinators;  ///< By group.
  WaitQueue changed;  ///< Woken by an append, and when a leader moves.

  /// Null for one that the scenario does not have.
  Partition* find(std::string_view topic, std::int32_t index) {
    const auto found = topics.find(topic);
    if (found == topics.end() || index < 0 || index >= found->second.visible) return nullptr;
    return &found->second.partitions[static_cast<std::size_t>(index)];
  }
};

}  // namespace tarry::sim
