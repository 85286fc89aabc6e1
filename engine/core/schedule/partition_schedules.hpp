#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "engine/core/schedule/pending_store_writes.hpp"

namespace tarry::core {

/// One partition's schedules. Each is in one of four states:
///
///  - cold: only its entry is in memory;
///  - warm: its record is too, or is being loaded. The warm are always the first by rank;
///  - firing: it is due and with the Dispatcher, beyond the reach of a cancel;
///  - parked: it cannot be scheduled, and stays in the store until it is cancelled.
class PartitionSchedules {
 public:
  /// No record is held for longer than this before it is due.
  static constexpr Duration horizon = std::chrono::minutes{10};

  struct Held {
    ScheduleEntry entry;
    std::shared_ptr<const Record> record;  ///< As it came.
  };

  struct Firing {
    Held held;
    std::shared_ptr<const Record> outgoing;
    std::string topic;
    bool defective;
  };

  explicit PartitionSchedules(ScheduleIndex stored = {}) : index_{std::move(stored)} {}

  /// `budget` is for the warm and the firing together, here and below.
  void add(const ScheduleEntry& entry, std::shared_ptr<const Record> record, WallTime now,
           std::size_t budget);
  /// Ends one that is not firing.
  void remove(const ScheduleKey& schedule_key);
  /// Those that are not firing.
  [[nodiscard]] std::vector<ScheduleKey> named(const CancelKey& name) const;

  /// Warms what is due soon, a good many at a time. Returns those that must be loaded.
  std::vector<ScheduleEntry> warm_up(WallTime now, std::size_t budget);
  /// Returns false if it was not awaited. Without a record, the schedule is forgotten.
  bool loaded(const ScheduleKey& schedule_key, std::shared_ptr<const Record> record);

  /// The first, if it is due by then and can fire.
  [[nodiscard]] std::optional<Held> next(WallTime due_by, std::size_t budget) const;
  void park(const ScheduleEntry& entry);
  void fire(Firing firing);
  [[nodiscard]] const Firing& firing(Offset offset) const { return firing_.at(offset); }
  /// The next commit counts it as finished.
  void stage(Offset offset) { staged_.insert(firing(offset).held.entry.schedule_key); }
  /// Returns whether it was staged.
  bool unstage(Offset offset) { return staged_.erase(firing(offset).held.entry.schedule_key) > 0; }
  /// `committed` if the store knows already.
  void finish(Offset offset, bool committed);

  /// See PendingStoreWrites.
  bool offer(std::vector<StoreWrite>& writes, const StoreAssignment& store_assignment, std::size_t room) {
    return debts_.offer(writes, store_assignment, room, staged_);
  }
  void pay(std::span<const Offset> store_offsets) { debts_.pay(store_offsets, index_); }
  void take_back() { debts_.take_back(); }
  [[nodiscard]] const PendingStoreWrites& debts() const { return debts_; }

  /// See ScheduleIndex.
  void mark_elders(Offset below);
  [[nodiscard]] std::size_t elders() const { return index_.elders() + parked_.elders(); }

  /// When `next` or `warm_up` will have more by the mere passing of time.
  [[nodiscard]] std::optional<WallTime> next_change(WallTime now) const;
  [[nodiscard]] std::optional<WallTime> first_due_after(WallTime time) const;
  /// One that is firing, or else the first. Null if there is neither.
  [[nodiscard]] const ScheduleEntry* head() const;
  [[nodiscard]] std::size_t size() const { return index_.size() + firing_.size() + parked_.size(); }
  [[nodiscard]] std::size_t held_bytes() const { return warm_bytes_ + firing_bytes_; }

 private:
  [[nodiscard]] const ScheduleEntry* first_cold() const;
  void warm(const ScheduleEntry& entry, std::shared_ptr<const Record> record);
  void cool(ScheduleKey schedule_key);
  void forget(const ScheduleKey& schedule_key);

  ScheduleIndex index_;  ///< The cold and the warm.
  ScheduleIndex parked_;
  std::map<ScheduleKey, Held> warm_;
  std::map<Offset, Firing> firing_;
  std::set<ScheduleKey> staged_;
  std::size_t warm_bytes_ = 0;
  std::size_t firing_bytes_ = 0;
  PendingStoreWrites debts_;
};

}  // namespace tarry::core
