#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "engine/core/checkpoint.hpp"
#include "engine/core/record.hpp"

namespace tarry::core {

/// The head of one partition: records that were fetched and are not yet acknowledged.
class Backlog {
 public:
  struct Entry {
    std::shared_ptr<const Record> record;
    /// Its due time, or that of a record that must precede it, whichever is later.
    WallTime leaves_at;
    std::optional<std::size_t> lane;
  };

  /// Without a checkpoint, it starts wherever the log does.
  Backlog(Ordering ordering, const std::optional<Checkpoint>& start);

  /// Returns null, and holds nothing, for a record that was seen before or that an earlier owner finished.
  const Entry* admit(Record record, WallTime due);
  void finish(Offset offset);

  [[nodiscard]] const Entry& at(Offset offset) const { return unfinished_.at(offset); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] Checkpoint checkpoint() const;

 private:
  /// Records that must keep their order. Keys whose hashes collide share one, which is merely stricter.
  struct Lane {
    WallTime leaves_at = WallTime::min();
    std::size_t records = 0;
  };

  [[nodiscard]] std::optional<std::size_t> lane_of(const Record& record) const;
  void skip_inherited();

  Ordering ordering_;
  std::map<Offset, Entry> unfinished_;
  std::unordered_map<std::size_t, Lane> lanes_;
  std::deque<OffsetRange> inherited_;  ///< Finished by an earlier owner, and beyond `unread_`.
  Offset unread_;                      ///< Every offset below it is in `unfinished_`, finished, or a gap.
  Offset finished_end_;                ///< Nothing from here to `unread_` is finished.
  std::size_t bytes_ = 0;
};

}  // namespace tarry::core
