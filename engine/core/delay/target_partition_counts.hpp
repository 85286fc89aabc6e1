#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/base/checkpoint.hpp"

namespace tarry::core {

/// For one source partition under partition order: which partition count of the target applies to each
/// record.
///
/// Records for different target partitions can arrive in any order. Suppose that the target then grows, and
/// an earlier record is retried and goes to a different partition. It could land behind a later record. So
/// each record keeps its count through retries and changes of owner. A new count applies only to offsets that
/// no earlier owner can have read, and only after it has been committed.
class TargetPartitionCounts {
 public:
  /// Committed counts above `current_count` were for a deleted topic of the same name, and are dropped.
  TargetPartitionCounts(std::vector<CountFromOffset> committed, std::int32_t current_count);

  /// If the target has grown, applies its new count from `log_end` on, and returns true. That change must
  /// then be committed.
  bool update(std::int32_t current_count, Offset log_end);

  [[nodiscard]] bool empty() const { return counts_.empty(); }
  /// The count for the record at this offset. Empty while that count is not known to be committed.
  [[nodiscard]] std::optional<std::int32_t> count_for(Offset offset) const;

  /// The counts that belong in a checkpoint at `offset`.
  std::vector<CountFromOffset> begin_commit(Offset offset);
  void on_committed() { committed_size_ = committing_size_; }

 private:
  [[nodiscard]] std::size_t index_for(Offset offset) const;

  std::vector<CountFromOffset> counts_;
  std::size_t committed_size_ = 0;   ///< This many of `counts_` are known to be committed.
  std::size_t committing_size_ = 0;  ///< This many were in the last commit that started.
};

}  // namespace tarry::core
