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

/// A broker's node id. Brokers are numbered from 1.
enum class BrokerId : std::int32_t {};

/// The state that the interceptors share: partitions, transactions and coordinators.
///
/// Some of it mirrors the mock cluster, which has no calls for reading its state. The rest belongs to the
/// broker features, and the mock knows nothing of it. Only one fiber runs at a time, so no lock is needed,
/// but the state can change whenever a fiber blocks.
struct ClusterState {
  /// The offsets in one partition that an aborted transaction spans.
  struct AbortedTransaction {
    std::int64_t producer;
    std::int64_t first_offset;
    std::int64_t marker_offset;
  };

  /// A transactional batch at or after the last stable offset. No `read_committed` consumer can see it yet.
  struct UnstableBatch {
    std::int64_t producer;
    std::int64_t offset;
    /// Called with true when the batch becomes visible. Called before that with false if the batch's
    /// transaction commits while an earlier one is still open. Never called for an aborted batch.
    std::function<void(bool visible)> notify_observer;
  };

  struct Partition {
    BrokerId leader{};
    std::int64_t end_offset = 0;
    /// The first offset of each open transaction, by producer id.
    std::map<std::int64_t, std::int64_t> open_transactions{};
    std::vector<AbortedTransaction> aborted{};
    std::deque<UnstableBatch> unstable_batches{};  ///< In offset order.

    /// The last stable offset: the start of the earliest open transaction, or else the end of the partition.
    [[nodiscard]] std::int64_t stable_offset() const;
    /// Closes the producer's open transaction, if it has one here, and reports the batches that become
    /// visible.
    void end_transaction(std::int64_t producer, bool commit, std::int64_t marker_offset);
  };

  /// A group, a topic and a partition.
  using GroupPartition = std::tuple<std::string, std::string, std::int32_t>;

  struct StoredOffset {
    std::int64_t offset;
    std::string metadata;
  };

  /// What transactions have done to a group's committed offset for one partition.
  struct TransactionalOffsets {
    /// The offset that a transaction committed, unless a plain commit has been stored in the mock since then.
    std::optional<StoredOffset> from_transaction;
    int pending = 0;  ///< The number of open transactions that are about to change the offset.
  };

  struct Topic {
    std::int32_t partition_count = 0;   ///< The number of partitions that clients can see now.
    std::vector<Partition> partitions;  ///< Includes those that later expansions will add.
  };

  struct Coordinator {
    BrokerId broker{};
    Instant loaded_at{};  ///< When a broker that took the group over has finished loading its offsets.
  };

  std::map<std::string, Topic, std::less<>> topics;
  std::map<std::string, Coordinator, std::less<>> coordinators;  ///< By group.
  std::map<GroupPartition, TransactionalOffsets> transactional_offsets;
  /// Fibers that hold a Fetch wait here. They are woken by an append, the end of a transaction or a failover.
  WaitQueue changed;

  /// Null if the topic is not in ClusterOptions, or does not have that partition yet.
  Partition* find(std::string_view topic, std::int32_t index) {
    const auto found = topics.find(topic);
    if (found == topics.end() || index < 0 || index >= found->second.partition_count) return nullptr;
    return &found->second.partitions[static_cast<std::size_t>(index)];
  }
};

}  // namespace tarry::sim
