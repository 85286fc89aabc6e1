#pragma once

#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "engine/core/route/background_requests.hpp"

namespace tarry::core {

/// The changes to one partition's schedules that are not yet in the store: new schedules, and tombstones for
/// those that have ended. A schedule that ends before the next commit is never written to the store at all.
class PendingStoreWrites {
 public:
  void put(const ScheduleEntry& entry, RecordPtr record);
  /// The schedule has ended, and the store does not know that yet. It gets a tombstone if the store may hold
  /// it.
  void erase(const ScheduleKey& key);
  /// Drops the schedule's pending write without adding a tombstone, because the store is up to date.
  void forget(const ScheduleKey& key);

  /// Appends the pending writes to `writes`, for a commit. `ending` lists the schedules that the commit's own
  /// transaction delivers. They get their tombstones in that transaction.
  ///
  /// If the new schedules exceed `max_bytes` and `ending` is empty, only some of them are appended, and the
  /// result is false. The commit must then not advance the partition's offset. A transaction that delivers
  /// schedules has to advance the offset, so it always gets all the writes.
  bool begin_commit(std::vector<StoreWrite>& writes, const StoreAssignment& assignment, std::size_t max_bytes,
                    const std::set<ScheduleKey>& ending);
  /// `store_offsets` has an element for each of the commit's writes, including those of other partitions.
  void on_committed(std::span<const Offset> store_offsets, std::initializer_list<ScheduleIndex*> indexes);
  void on_commit_failed() { tombstones_.merge(std::exchange(committing_tombstones_, {})); }

  /// The schedule's record, or null if it has been written to the store.
  [[nodiscard]] RecordPtr record_of(const ScheduleKey& key) const;
  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }
  [[nodiscard]] std::size_t tombstone_bytes() const {
    constexpr std::size_t bytes_each = 128;
    return bytes_each * (tombstones_.size() + committing_tombstones_.size());
  }
  [[nodiscard]] std::size_t bytes() const { return record_bytes() + tombstone_bytes(); }

  /// See `DelayPolicy::check_invariants`, which also explains the result.
  [[nodiscard]] std::size_t check_invariants() const;

 private:
  struct NewSchedule {
    ScheduleEntry entry;
    RecordPtr record;
    bool may_be_stored;  ///< Even a commit that reports a failure may have written it.
  };

  [[nodiscard]] bool may_be_stored(const ScheduleKey& key) const;

  std::map<ScheduleKey, NewSchedule> new_schedules_;
  std::set<ScheduleKey> tombstones_;
  std::size_t record_bytes_ = 0;

  // The commit in flight.
  std::size_t first_write_index_ = 0;
  std::vector<ScheduleKey> committing_schedules_;
  std::set<ScheduleKey> committing_tombstones_;
};

}  // namespace tarry::core
