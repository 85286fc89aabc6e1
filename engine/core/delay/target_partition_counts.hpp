#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/base/checkpoint.hpp"

namespace tarry::core {

/// Over how many of the target's partitions each record of one source partition is spread.
///
/// Records for different target partitions may arrive in any order. If the target then grew and an earlier
/// one were placed anew, it could land behind a later one. So a record keeps its count through retries and
/// owners: a new count applies only to records that no earlier owner can have read, and only once it is
/// committed.
class TargetPartitionCounts {
 public:
  /// Stored counts above the `present` one were for another topic, and are dropped.
  TargetPartitionCounts(std::vector<CountFromOffset> stored, std::int32_t present);

  /// Returns true if that changes anything, which must then be committed.
  bool follow(std::int32_t present, Offset log_end);

  /// Nothing while the record's layout is not known to be committed.
  [[nodiscard]] std::optional<std::int32_t> partitions_for(Offset offset) const;

  /// The layouts for a commit of `offset`.
  std::vector<CountFromOffset> begin_commit(Offset offset);
  void commit_stored() { stored_ = committing_; }

 private:
  [[nodiscard]] std::size_t begun_by(Offset offset) const;

  std::vector<CountFromOffset> target_counts_;
  std::size_t stored_ = 0;
  std::size_t committing_ = 0;
};

}  // namespace tarry::core
