#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sim/cluster/logs/batch_store.hpp"
#include "sim/cluster/logs/topic_config.hpp"
#include "sim/protocol/batch.hpp"

namespace tarry::sim {

/// The index of one partition's log: its batches, segments, transactions and leader epochs. The bytes of the
/// batches are in the BatchStore. No method blocks.
class PartitionLog {
 public:
  struct Entry {
    std::int64_t base_offset;
    std::int64_t end_offset;
    std::int64_t max_timestamp;
    std::int32_t leader_epoch;
    std::int32_t bytes;
    BatchStore::Location location;
  };

  /// A run of batches. Retention deletes whole segments, and compaction leaves the last one alone.
  struct Segment {
    std::int64_t end_offset = 0;
    std::int64_t bytes = 0;
    std::int64_t first_timestamp = 0;
    std::int64_t max_timestamp = 0;
    std::optional<std::int64_t> first_compacted_at{};
  };

  struct AbortedTransaction {
    std::int64_t producer;
    std::int64_t first_offset;
    std::int64_t marker_offset;
  };

  struct EpochEnd {
    std::int32_t epoch = -1;
    std::int64_t end_offset = -1;
  };

  [[nodiscard]] std::int64_t start_offset() const { return start_; }
  [[nodiscard]] std::int64_t end_offset() const { return end_; }
  /// The last stable offset: the start of the earliest open transaction, or else the end of the log.
  [[nodiscard]] std::int64_t stable_offset() const;
  [[nodiscard]] std::int64_t readable_end(protocol::IsolationLevel isolation) const {
    return isolation == protocol::IsolationLevel::read_committed ? stable_offset() : end_;
  }

  /// The batches that end after `from` and begin before `to`.
  [[nodiscard]] std::span<const Entry> entries(std::int64_t from, std::int64_t to) const {
    if (from >= end_) return {};  // As for most partitions of most Fetches.
    const auto first = std::ranges::upper_bound(entries_, from, {}, &Entry::end_offset);
    if (to >= end_) return {first, entries_.end()};
    return {first, std::ranges::lower_bound(first, entries_.end(), to, {}, &Entry::base_offset)};
  }
  [[nodiscard]] const std::deque<Segment>& segments() const { return segments_; }
  /// The aborted transactions that overlap those offsets.
  [[nodiscard]] std::vector<AbortedTransaction> aborted(std::int64_t from, std::int64_t to) const;
  [[nodiscard]] bool has_open_transaction(std::int64_t producer) const {
    return open_transactions_.contains(producer);
  }

  /// The batch must begin at `end_offset`. `now_ms` stands in for its timestamp if it has none.
  void append(const protocol::BatchHeader& batch, std::int32_t bytes, BatchStore::Location location,
              const TopicConfig& config, std::int64_t now_ms);
  /// Call this right after appending the producer's marker.
  void end_transaction(std::int64_t producer, bool commit);
  void delete_before(std::int64_t offset);
  /// Replaces the batches before `end`, the end of a segment, with what compaction has left of them.
  void replace_before(std::int64_t end, const std::vector<Entry>& compacted, std::int64_t now_ms);

  void begin_epoch(std::int32_t epoch);
  /// The leader epoch in which the offset was written, or will be.
  [[nodiscard]] std::int32_t epoch_of(std::int64_t offset) const;
  /// The latest epoch, up to the given one, that the log knows of, and where that ended.
  [[nodiscard]] EpochEnd end_of_epoch(std::int32_t epoch) const;

 private:
  void drop_entries_before(std::int64_t offset);

  std::int64_t start_ = 0;
  std::int64_t end_ = 0;
  std::vector<Entry> entries_;
  std::deque<Segment> segments_;
  std::map<std::int64_t, std::int64_t> open_transactions_;  ///< Their first offsets, by producer id.
  std::vector<AbortedTransaction> aborted_;                 ///< In the order of their markers.
  std::map<std::int32_t, std::int64_t> epoch_starts_{{0, 0}};
};

}  // namespace tarry::sim
