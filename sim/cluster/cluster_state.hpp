#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "sim/base/time.hpp"
#include "sim/runtime/wait_queue.hpp"

namespace tarry::sim {

/// Counted from 1.
enum class BrokerId : std::int32_t {};

/// What the wire layer knows of the mock's state. The mock has no call to ask it.
struct ClusterState {
  struct Aborted {
    std::int64_t producer;
    std::int64_t first;
    std::int64_t marker;
  };

  /// A transaction's batch that no `read_committed` reader can see yet.
  struct UnstableBatch {
    std::int64_t producer;
    std::int64_t offset;
    std::function<void(bool visible)> tell;  ///< With false, if it is committed behind an open one.
  };

  struct Partition {
    BrokerId leader{};
    std::int64_t end_offset = 0;
    std::map<std::int64_t, std::int64_t> open{};  ///< The first offset of each producer's open transaction.
    std::vector<Aborted> aborted{};
    std::deque<UnstableBatch> unseen{};

    [[nodiscard]] std::int64_t stable_offset() const;
    void end_transaction(std::int64_t producer, bool commit, std::int64_t marker);
  };

  using GroupPartition = std::tuple<std::string, std::string, std::int32_t>;

  struct StoredOffset {
    std::int64_t offset;
    std::string metadata;
  };

  struct Offsets {
    std::optional<StoredOffset> by_transaction;  ///< If that is later than what the mock has.
    int pending = 0;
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
  std::map<GroupPartition, Offsets> offsets;
  WaitQueue changed;  ///< Woken by an append, when a transaction ends, and when a leader moves.

  /// Null for one that the scenario does not have.
  Partition* find(std::string_view topic, std::int32_t index) {
    const auto found = topics.find(topic);
    if (found == topics.end() || index < 0 || index >= found->second.visible) return nullptr;
    return &found->second.partitions[static_cast<std::size_t>(index)];
  }
};

}  // namespace tarry::sim
