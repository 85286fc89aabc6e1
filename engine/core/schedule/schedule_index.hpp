#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "engine/base/schedule.hpp"

namespace tarry::core {

/// One partition's pending schedules, without their records. It is sorted by ScheduleKey, can be searched by
/// cancel key, and takes about 65 bytes for each schedule.
///
/// A pointer to an entry is valid until the index is next changed.
class ScheduleIndex {
 public:
  class Builder;

  ScheduleIndex();
  ScheduleIndex(ScheduleIndex&& other) noexcept;
  ScheduleIndex& operator=(ScheduleIndex&& other) noexcept;
  ~ScheduleIndex();

  /// Replaces any entry with the same key.
  void put(const ScheduleEntry& entry);
  /// These two do nothing if there is no such entry.
  void erase(const ScheduleKey& key);
  void set_store_offset(const ScheduleKey& key, Offset store_offset);

  [[nodiscard]] std::size_t size() const;
  /// These three return null if there is no such entry.
  [[nodiscard]] const ScheduleEntry* find(const ScheduleKey& key) const;
  [[nodiscard]] const ScheduleEntry* first() const;
  [[nodiscard]] const ScheduleEntry* first_after(const ScheduleKey& key) const;
  [[nodiscard]] std::vector<ScheduleKey> with_cancel_key(const CancelKey& cancel_key) const;

  /// Records below this source offset may have been written before the last expansion.
  void set_pre_expansion_end(Offset end);
  /// How many of those are here and have a cancel key. Their cancels may arrive in another partition.
  [[nodiscard]] std::size_t pre_expansion_count() const;

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

/// Makes an index from the records of a store partition. It sorts them all at once, which is several times as
/// fast as putting each in its place.
class ScheduleIndex::Builder {
 public:
  /// Of the calls for one key, the one with the highest store offset counts.
  void put(const ScheduleEntry& entry);
  void erase(const ScheduleKey& key, Offset store_offset);

  ScheduleIndex build() &&;

 private:
  /// Sorts the entries, and leaves only those that count.
  void compact();

  std::deque<ScheduleEntry> entries_;  ///< An entry of size zero is a tombstone.
  std::size_t tombstones_ = 0;
};

}  // namespace tarry::core
