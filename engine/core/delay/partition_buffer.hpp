#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "engine/base/checkpoint.hpp"
#include "engine/base/record.hpp"
#include "engine/formats/commit_metadata.hpp"

namespace tarry::core {

struct EndOffsets;

/// The records of one partition that have been fetched and are not yet finished.
class PartitionBuffer {
 public:
  struct Entry {
    std::shared_ptr<const Record> record;
    WallTime due{};
    /// Set if the ExpansionGate must approve the record before it is sent. See `ExpansionGate::on_fetched`.
    std::shared_ptr<const EndOffsets> end_offsets{};
    bool gives_due_time = true;   ///< False if its delay counts from when it was read.
    bool gated = false;           ///< The record is due, and the ExpansionGate has refused it.
    bool in_transaction = false;  ///< The open transaction sends it, and its commit counts it as finished.
  };

  /// Without a checkpoint, the buffer starts wherever the partition's log does.
  explicit PartitionBuffer(const std::optional<Checkpoint>& checkpoint, formats::MetadataLimit limit = {});
  PartitionBuffer(PartitionBuffer&&) = default;
  PartitionBuffer& operator=(PartitionBuffer&&) = default;
  ~PartitionBuffer() = default;

  /// Returns null, and keeps nothing, if the record was fetched before or an earlier owner has finished it.
  Entry* add(Record record);
  /// No record below this offset is left to fetch. Returns false if that was known already.
  bool skip_to(Offset offset);
  void add_to_transaction(Offset offset);
  void finish(Offset offset);

  [[nodiscard]] Entry& at(Offset offset) { return find(offset)->second; }
  [[nodiscard]] const std::map<Offset, Entry>& unfinished() const { return unfinished_; }
  [[nodiscard]] Offset first_unfinished() const {
    return unfinished_.empty() ? next_to_fetch_ : unfinished_.begin()->first;
  }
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
  [[nodiscard]] bool is_worth_recomputing() const { return changes_ * 16 >= unfinished_.size(); }
  [[nodiscard]] bool changed_since_recomputing() const { return changes_ > 0; }

  void check_invariants() const;

 private:
  using Entries = std::map<Offset, Entry>;

  Entries::iterator find(Offset offset);

  Entries unfinished_;
  std::optional<Entries::iterator> last_found_;
  std::deque<OffsetRange> finished_by_earlier_owner_;  ///< Only the ranges after `next_to_fetch_`.
  Offset next_to_fetch_;  ///< Every offset below it is in `unfinished_`, is finished, or holds no record.
  Offset finished_end_;   ///< No record from here to `next_to_fetch_` is finished or in the transaction.
  std::int64_t max_finished_characters_;
  Offset computed_send_limit_;
  std::size_t changes_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace tarry::core
