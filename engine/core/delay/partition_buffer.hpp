#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "engine/base/checkpoint.hpp"
#include "engine/base/packed_record.hpp"
#include "engine/formats/commit_metadata.hpp"

namespace tarry::core {

struct EndOffsets;

/// The records of one partition that have been fetched and are not yet finished.
///
/// They are kept in one array, by offset. A finished record leaves a gap, and the gaps are closed once they
/// outnumber the records. So `add` and `finish` invalidate references to entries.
class PartitionBuffer {
 public:
  struct Entry {
    Offset offset;
    RecordPtr record;  ///< Null in a gap.
    WallTime due{};
    /// Set if the ExpansionGate must approve the record before it is sent. See `ExpansionGate::on_fetched`.
    std::shared_ptr<const EndOffsets> end_offsets{};
    bool gives_due_time = true;   ///< False if its delay counts from when it was read.
    bool gated = false;           ///< The record is due, and the ExpansionGate has refused it.
    bool in_transaction = false;  ///< The open transaction sends it, and its commit counts it as finished.
  };

  /// Without a checkpoint, the buffer starts wherever the partition's log does.
  explicit PartitionBuffer(const std::optional<Checkpoint>& checkpoint, formats::MetadataLimit limit = {});

  /// Returns null, and keeps nothing, if the record was fetched before or an earlier owner has finished it.
  Entry* add(RecordPtr record);
  /// No record below this offset is left to fetch. Returns false if that was known already.
  bool skip_to(Offset offset);
  void add_to_transaction(Offset offset);
  /// Takes the record out of the buffer.
  RecordPtr finish(Offset offset);

  [[nodiscard]] Entry& at(Offset offset);
  /// A view of the entries, by offset.
  [[nodiscard]] auto unfinished() const {
    return std::span{entries_}.subspan(first_) |
           std::views::filter([](const Entry& entry) { return entry.record != nullptr; });
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// These two need a buffer that is not empty.
  [[nodiscard]] const Entry& front() const { return entries_[first_]; }
  [[nodiscard]] const Entry& back() const { return entries_.back(); }
  [[nodiscard]] Offset first_unfinished() const { return size_ == 0 ? next_to_fetch_ : front().offset; }
  [[nodiscard]] Offset next_to_fetch() const { return next_to_fetch_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// A checkpoint with only the offset and the finished ranges filled in.
  [[nodiscard]] Checkpoint checkpoint() const;
  /// Whether the checkpoint counts as finished a record that is neither finished nor in the open transaction.
  [[nodiscard]] bool passes_unfinished_record(const Checkpoint& checkpoint) const;

  /// Only records below this offset may be sent. Any mix of finished and unfinished offsets below it fits in
  /// the commit metadata. Only `set_metadata_limit` lowers the limit.
  [[nodiscard]] Offset send_limit() const;
  void set_metadata_limit(formats::MetadataLimit limit);
  /// Raises `send_limit` as far as possible. It visits every unfinished record.
  void recompute_send_limit();
  /// Whether enough has changed since the last `recompute_send_limit` to justify the cost of another.
  [[nodiscard]] bool is_worth_recomputing() const { return changes_ * 16 >= size_; }
  [[nodiscard]] bool changed_since_recomputing() const { return changes_ > 0; }

  void check_invariants() const;

 private:
  void close_gaps();

  std::vector<Entry> entries_;                         ///< The last is no gap.
  std::size_t first_ = 0;                              ///< The index of the first entry that is no gap.
  std::size_t size_ = 0;                               ///< Without the gaps.
  std::deque<OffsetRange> finished_by_earlier_owner_;  ///< Only the ranges after `next_to_fetch_`.
  Offset next_to_fetch_;  ///< Every offset below it is in `entries_`, is finished, or holds no record.
  Offset finished_end_;   ///< No record from here to `next_to_fetch_` is finished or in the transaction.
  std::int64_t max_finished_characters_;
  Offset computed_send_limit_;
  std::size_t changes_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace tarry::core
