#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "engine/core/schedule/background_requests.hpp"

namespace tarry::core {

/// What the store has yet to be told about one partition's schedules. One that ends before the next commit
/// never reaches it.
class PendingStoreWrites {
 public:
  void owe(const ScheduleEntry& entry, std::shared_ptr<const Record> record);
  /// The schedule has ended.
  void strike(const ScheduleKey& schedule_key);
  /// It has ended in a commit that had it among the `ending`.
  void waive(const ScheduleKey& schedule_key);

  /// Appends the writes for a commit. If the records exceed `room`, it appends only some of them and returns
  /// false: the commit must then claim no progress. The `ending` end with that commit, and make it whole.
  bool offer(std::vector<StoreWrite>& writes, const StoreAssignment& store_assignment, std::size_t room,
             const std::set<ScheduleKey>& ending);
  /// `store_offsets` are for all the writes of that commit.
  void pay(std::span<const Offset> store_offsets, ScheduleIndex& index);
  void take_back() { obsolete_.merge(offered_tombstones_); }

  /// Null once the store has it.
  [[nodiscard]] std::shared_ptr<const Record> record_of(const ScheduleKey& schedule_key) const;
  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }
  [[nodiscard]] std::size_t tombstone_bytes() const {
    constexpr std::size_t each = 128;
    return each * (obsolete_.size() + offered_tombstones_.size());
  }

 private:
  struct Unsaved {
    ScheduleEntry entry;
    std::shared_ptr<const Record> record;
    bool may_be_stored;
  };

  [[nodiscard]] bool may_be_stored(const ScheduleKey& schedule_key) const;

  std::map<ScheduleKey, Unsaved> unsaved_;
  std::set<ScheduleKey> obsolete_;
  std::size_t record_bytes_ = 0;

  std::size_t first_write_ = 0;
  std::vector<ScheduleKey> offered_records_;
  std::set<ScheduleKey> offered_tombstones_;
};

}  // namespace tarry::core
