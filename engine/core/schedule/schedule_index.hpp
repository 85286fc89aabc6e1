#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/base/schedule.hpp"

namespace tarry::core {

/// The index of one partition's schedules, by rank and by name, in about 65 bytes each.
///
/// A pointer to an entry lasts until the next change.
class ScheduleIndex {
 public:
  ScheduleIndex();
  ScheduleIndex(ScheduleIndex&& other) noexcept;
  ScheduleIndex& operator=(ScheduleIndex&& other) noexcept;
  ~ScheduleIndex();

  /// Replaces one of the same rank.
  void put(const ScheduleEntry& entry);
  /// Both do nothing if it has no such entry.
  void erase(const ScheduleKey& schedule_key);
  void set_place(const ScheduleKey& schedule_key, Offset place);

  [[nodiscard]] std::size_t size() const;
  /// These three give null if there is none.
  [[nodiscard]] const ScheduleEntry* find(const ScheduleKey& schedule_key) const;
  [[nodiscard]] const ScheduleEntry* first() const;
  [[nodiscard]] const ScheduleEntry* after(const ScheduleKey& schedule_key) const;
  [[nodiscard]] std::vector<ScheduleKey> named(const CancelKey& name) const;

  /// From now on, `elders` counts the entries below this offset that have a name.
  void mark_elders(Offset below);
  [[nodiscard]] std::size_t elders() const;

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace tarry::core
