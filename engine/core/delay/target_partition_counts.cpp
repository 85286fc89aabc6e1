#include "engine/core/delay/target_partition_counts.hpp"

#include <algorithm>
#include <utility>

namespace tarry::core {

TargetPartitionCounts::TargetPartitionCounts(std::vector<CountFromOffset> committed,
                                             std::int32_t current_count)
    : counts_{std::move(committed)} {
  if (!counts_.empty() && counts_.back().partitions > current_count) counts_.clear();
  committed_size_ = committing_size_ = counts_.size();
}

bool TargetPartitionCounts::update(std::int32_t current_count, Offset log_end) {
  if (!counts_.empty() && counts_.back().partitions >= current_count) return false;
  counts_.push_back({counts_.empty() ? Offset{} : std::max(log_end, counts_.back().from), current_count});
  return true;
}

std::optional<std::int32_t> TargetPartitionCounts::count_for(Offset offset) const {
  const std::size_t index = index_for(offset);
  if (index >= committed_size_) return std::nullopt;
  return counts_[index].partitions;
}

std::vector<CountFromOffset> TargetPartitionCounts::begin_commit(Offset offset) {
  committing_size_ = counts_.size();
  if (counts_.empty()) return {};
  return {counts_.begin() + static_cast<std::ptrdiff_t>(index_for(offset)), counts_.end()};
}

// The first count also covers any offsets before its own `from`.
std::size_t TargetPartitionCounts::index_for(Offset offset) const {
  const auto after = std::ranges::upper_bound(counts_, offset, {}, &CountFromOffset::from);
  return after == counts_.begin() ? 0 : static_cast<std::size_t>(after - counts_.begin()) - 1;
}

}  // namespace tarry::core
