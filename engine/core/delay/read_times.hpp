#pragma once

#include <optional>
#include <vector>

#include "engine/base/checkpoint.hpp"

namespace tarry::core {

/// When one partition's records were first read. It is kept for those whose timestamp is of no use, so that
/// their delay does not start again with each new owner.
class ReadTimes {
 public:
  explicit ReadTimes(std::vector<ReadTime> committed) : times_{std::move(committed)} {}

  /// A time by which the record had been read, if one is known.
  [[nodiscard]] std::optional<WallTime> find(Offset offset) const;
  /// The record at this offset, which is beyond all that `find` knows, is read for the first time.
  void add(Offset offset, WallTime now);

  /// The entries for a checkpoint at `offset`. Neighbours are merged until at most `limit` are left. That can
  /// make a record later, but never earlier. The records that were read by `due_if_read_by` are due anyway.
  const std::vector<ReadTime>& begin_commit(Offset offset, WallTime due_if_read_by, std::size_t limit);

 private:
  std::vector<ReadTime> times_;
};

}  // namespace tarry::core
