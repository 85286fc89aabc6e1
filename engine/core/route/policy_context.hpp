#pragma once

#include <cstddef>
#include <deque>

#include "engine/base/record_pool.hpp"
#include "engine/core/route/actions.hpp"
#include "engine/core/route/assigned_partition.hpp"
#include "engine/core/route/commit_tracker.hpp"
#include "engine/core/route/poll_backoff.hpp"
#include "engine/core/route/route_settings.hpp"

namespace tarry::core {

/// Everything that a DelayPolicy may ask of the route state machine that owns it. It holds only pointers into
/// the state machine, and is cheap to copy.
class PolicyContext {
 public:
  struct Parts {
    const RouteSettings* settings;
    const AssignedPartitions* partitions;
    Dispatcher* dispatcher;
    CommitTracker* commits;
    PollBackoff* poll_backoff;
    RecordPool* records;
    std::deque<Action>* urgent_actions;
  };

  explicit PolicyContext(const Parts& parts) : parts_{parts} {}

  [[nodiscard]] const RouteSettings& settings() const { return *parts_.settings; }
  [[nodiscard]] bool transactional() const { return settings().dispatch.transactional; }
  /// Queues an action that goes before any send or commit.
  void push_urgent(Action action) const { parts_.urgent_actions->push_back(std::move(action)); }

  // Sending.

  /// Hands a record to the dispatcher, which sends it once it is due and `DelayPolicy::can_send` agrees.
  void enqueue(const SendId& send_id, RecordPtr record, WallTime due,
               const std::string& dead_letter_reason = {}, std::string_view topic = {}) const {
    parts_.dispatcher->enqueue(send_id, std::move(record), due, dead_letter_reason, topic);
  }
  /// `DelayPolicy::can_send` may now agree to records at these offsets that it refused before.
  void recheck(const AssignedPartition& partition, OffsetRange offsets) const {
    parts_.dispatcher->recheck(partition.key, offsets);
  }
  /// See `Dispatcher::withdraw`.
  [[nodiscard]] bool withdraw(const SendId& send_id, const PackedRecord& record) const {
    return parts_.dispatcher->withdraw(send_id, record);
  }
  void forget_failures(const AssignedPartition& partition, Offset offset) const {
    parts_.dispatcher->forget_failures(partition.key, offset);
  }
  [[nodiscard]] std::size_t sends_in_flight(const AssignedPartition& partition) const {
    return parts_.dispatcher->sends_in_flight(partition.key);
  }
  [[nodiscard]] bool has_failing_records(const AssignedPartition& partition) const {
    return !parts_.dispatcher->failing(partition.key).empty();
  }

  // Committing. See CommitTracker and `AssignedPartition::queues_awaiting_commit`.

  void mark_dirty(AssignedPartition& partition) const { parts_.commits->mark_dirty(partition); }
  [[nodiscard]] bool is_rebalancing() const { return parts_.commits->rebalancing(); }
  [[nodiscard]] formats::MetadataLimit metadata_limit() const { return parts_.commits->metadata_limit(); }
  void commit_soon() const { parts_.commits->commit_soon(); }
  void set_commit_interval(Duration interval) const { parts_.commits->set_interval(interval); }
  void hold_queue_until_commit(AssignedPartition& partition, const PackedRecord& given_up) const;
  [[nodiscard]] bool queue_awaits_commit(const AssignedPartition& partition,
                                         const PackedRecord& record) const;

  // Limiting memory.

  /// The bytes that each partition may hold.
  [[nodiscard]] std::size_t partition_budget() const {
    return settings().memory_budget / parts_.partitions->size();
  }
  /// Gives up the policy's reference to a finished record.
  void recycle(RecordPtr record) const { parts_.records->recycle(std::move(record)); }
  void set_paused(AssignedPartition& partition, bool paused) const;
  [[nodiscard]] PollBackoff& poll_backoff() const { return *parts_.poll_backoff; }

 private:
  Parts parts_;
};

}  // namespace tarry::core
