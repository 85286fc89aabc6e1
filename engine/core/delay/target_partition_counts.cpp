#include "engine/core/delay/target_partition_counts.hpp"

#include <algorithm>
#include <utility>

namespace tarry::core {

TargetPartitionCounts::TargetPartitionCounts(std::vector<CountFromOffset> stored, std::int32_t present)
    : target_counts_{std::move(stored)} {
  if (!target_counts_.empty() && target_counts_.back().partitions > present) target_counts_.clear();
  stored_ = committing_ = target_counts_.size();
}

bool TargetPartitionCounts::follow(std::int32_t present, Offset log_end) {
  if (!target_counts_.empty() && target_counts_.back().partitions >= present) return false;
  target_counts_.push_back(
      {target_counts_.empty() ? Offset{} : std::max(log_end, target_counts_.back().from), present});
  return true;
}

std::optional<std::int32_t> TargetPartitionCounts::partitions_for(Offset offset) const {
  const std::size_t index = begun_by(offset) - 1;
  if (index >= stored_) return std::nullopt;
  return target_counts_[index].partitions;
}

std::vector<CountFromOffset> TargetPartitionCounts::begin_commit(Offset offset) {
  committing_ = target_counts_.size();
  if (target_counts_.empty()) return {};
  return {target_counts_.begin() + static_cast<std::ptrdiff_t>(begun_by(offset) - 1), target_counts_.end()};
}

/// The first covers all that is before the second.
std::size_t TargetPartitionCounts::begun_by(Offset offset) const {
  const auto beyond = std::ranges::upper_bound(target_counts_, offset, {}, &CountFromOffset::from);
  return std::max<std::size_t>(1, static_cast<std::size_t>(beyond - target_counts_.begin()));
}

}  // namespace tarry::core
