#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "engine/core/schedule/pending_store_writes.hpp"

namespace tarry::core {

/// The pending schedules of one source partition. Each is in one of four states:
///
///  - indexed: only its index entry is in memory, and its record is in the store;
///  - loaded: its record is in memory too, or is being read. The loaded schedules are always the earliest
///  ones;
///  - sending: it is due and the Dispatcher has it. A cancel must wait for the end of an attempt;
///  - blocked: its record is unreadable. It stays in the store until it is cancelled or skipped.
///
/// An operator can *expedite* a schedule that is not sending. It keeps its state, and leaves out of turn.
///
/// Each `budget` parameter limits the bytes of the loaded and the sending records together.
class PartitionSchedules {
 public:
  /// A record is loaded no earlier than this before it is due.
  static constexpr Duration load_horizon = std::chrono::minutes{10};

  struct LoadedSchedule {
    ScheduleEntry entry;
    RecordPtr record;  ///< As it was in the source. Null while it is being read.
  };

  struct SendingSchedule {
    LoadedSchedule original;
    RecordPtr outgoing;      ///< The record as the target gets it.
    std::string topic;       ///< See `Send::topic`.
    bool unreadable;         ///< It is on its way to the dead-letter topic for that reason.
    bool cancelled = false;  ///< The store is told at once, but its attempt in flight may yet deliver it.
  };

  struct ExpeditedSchedule {
    LoadedSchedule schedule;
    WallTime due;
  };

  explicit PartitionSchedules(ScheduleIndex restored = {}) : index_{std::move(restored)} {}

  /// Adds a schedule that was read from the source.
  void add(const ScheduleEntry& entry, RecordPtr record, WallTime now, std::size_t budget);
  /// Ends a schedule that is not sending.
  void remove(const ScheduleKey& key);
  /// Leaves out those that are cancelled already.
  [[nodiscard]] std::vector<ScheduleKey> with_cancel_key(const CancelKey& cancel_key) const;

  /// Marks the schedules that are due soon as loaded, many at a time. Returns those whose records the caller
  /// must read from the store.
  std::vector<ScheduleEntry> start_loading(WallTime now, std::size_t budget);
  /// Returns false if the record was not expected. If the record is null, the schedule is dropped.
  bool on_loaded(const ScheduleKey& key, const RecordPtr& record);

  /// Makes an indexed, loaded or blocked schedule due now. Returns its entry if the caller must read its
  /// record from the store.
  std::optional<ScheduleEntry> expedite(const ScheduleKey& key, WallTime now);
  [[nodiscard]] const std::map<ScheduleKey, ExpeditedSchedule>& expedited() const { return expedited_; }
  [[nodiscard]] bool is_blocked(const ScheduleKey& key) const { return blocked_.find(key) != nullptr; }
  /// Leaves out a schedule that is cancelled and still sending.
  [[nodiscard]] bool is_pending(const ScheduleKey& key) const;
  [[nodiscard]] bool is_in_transaction(const ScheduleKey& key) const { return in_transaction_.contains(key); }
  /// Two schedules can have one offset if the source was created again. They must not be sent at the same
  /// time.
  [[nodiscard]] bool is_offset_in_use(Offset offset) const { return sending_.contains(offset); }

  /// The earliest schedule, if it is due by that time, its record is in memory and the budget has room.
  [[nodiscard]] std::optional<LoadedSchedule> next_due(WallTime due_by, std::size_t budget) const;
  void block(const ScheduleEntry& entry);
  void start_sending(SendingSchedule schedule);
  [[nodiscard]] bool is_sending(const ScheduleKey& key) const {
    return sending_.contains(key.offset) && sending(key.offset).original.entry.key == key;
  }
  /// The schedule stays sending until `finish`.
  void cancel_sending(Offset offset);
  [[nodiscard]] bool has_cancelled_sending() const;
  [[nodiscard]] const SendingSchedule& sending(Offset offset) const { return sending_.at(offset); }
  /// The open transaction sends this schedule, so its commit must also end the schedule in the store.
  void add_to_transaction(Offset offset) { in_transaction_.insert(sending(offset).original.entry.key); }
  /// Returns whether the schedule was in the transaction.
  bool remove_from_transaction(Offset offset) {
    return in_transaction_.erase(sending(offset).original.entry.key) > 0;
  }
  /// Ends a schedule that was sending. `committed` says that a transaction has ended it in the store already.
  void finish(Offset offset, bool committed);

  // See PendingStoreWrites.
  bool begin_commit(std::vector<StoreWrite>& writes, const StoreAssignment& assignment,
                    std::size_t max_bytes) {
    return pending_writes_.begin_commit(writes, assignment, max_bytes, in_transaction_);
  }
  void on_committed(std::span<const Offset> store_offsets) {
    pending_writes_.on_committed(store_offsets, {&index_, &blocked_});
  }
  void on_commit_failed() { pending_writes_.on_commit_failed(); }
  [[nodiscard]] const PendingStoreWrites& pending_writes() const { return pending_writes_; }

  // See ScheduleIndex.
  void set_pre_expansion_end(Offset end);
  [[nodiscard]] std::size_t pre_expansion_count() const {
    return index_.pre_expansion_count() + blocked_.pre_expansion_count();
  }

  /// The next time at which `next_due` or `start_loading` will return something new, if nothing else happens.
  [[nodiscard]] std::optional<WallTime> next_work_at(WallTime now) const;
  [[nodiscard]] std::optional<WallTime> first_due_after(WallTime time) const;
  /// A schedule that is sending, or else the earliest one. Null if there is neither.
  [[nodiscard]] const ScheduleEntry* first_in_line() const;
  [[nodiscard]] std::size_t size() const { return index_.size() + sending_.size() + blocked_.size(); }
  [[nodiscard]] std::size_t sending_count() const { return sending_.size(); }
  [[nodiscard]] std::size_t blocked_count() const { return blocked_.size(); }
  /// The bytes of the loaded and the sending records.
  [[nodiscard]] std::size_t bytes_in_memory() const { return loaded_bytes_ + sending_bytes_; }

  /// See `DelayPolicy::check_invariants`, which also explains the result.
  [[nodiscard]] std::size_t check_invariants() const;

 private:
  [[nodiscard]] const ScheduleEntry* first_not_loaded() const;
  void mark_loaded(const ScheduleEntry& entry, RecordPtr record);
  void unload(ScheduleKey key);
  void remove_from_index(const ScheduleKey& key);

  ScheduleIndex index_;  ///< The indexed and the loaded schedules.
  ScheduleIndex blocked_;
  std::map<ScheduleKey, LoadedSchedule> loaded_;
  std::map<ScheduleKey, ExpeditedSchedule> expedited_;
  std::map<Offset, SendingSchedule> sending_;
  std::set<std::pair<CancelKey, Offset>> cancellable_sending_;
  std::set<ScheduleKey> in_transaction_;
  std::size_t loaded_bytes_ = 0;
  std::size_t sending_bytes_ = 0;
  PendingStoreWrites pending_writes_;
};

}  // namespace tarry::core
