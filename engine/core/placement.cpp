#include "engine/core/placement.hpp"

#include <algorithm>
#include <utility>

namespace tarry::core {

Placement::Placement(std::vector<Layout> stored, std::int32_t present) : layouts_{std::move(stored)} {
  if (!layouts_.empty() && layouts_.back().partitions > present) layouts_.clear();
  stored_ = committing_ = layouts_.size();
}

bool Placement::follow(std::int32_t present, Offset log_end) {
  if (!layouts_.empty() && layouts_.back().partitions >= present) return false;
  layouts_.push_back({layouts_.empty() ? Offset{} : std::max(log_end, layouts_.back().from), present});
  return true;
}

std::optional<std::int32_t> Placement::partitions_for(Offset offset) const {
  const std::size_t index = begun_by(offset) - 1;
  if (index >= stored_) return std::nullopt;
  return layouts_[index].partitions;
}

std::vector<Layout> Placement::begin_commit(Offset offset) {
  committing_ = layouts_.size();
  if (layouts_.empty()) return {};
  return {layouts_.begin() + static_cast<std::ptrdiff_t>(begun_by(offset) - 1), layouts_.end()};
}

/// The first covers all that is before the second.
std::size_t Placement::begun_by(Offset offset) const {
  const auto beyond = std::ranges::upper_bound(layouts_, offset, {}, &Layout::from);
  return std::max<std::size_t>(1, static_cast<std::size_t>(beyond - layouts_.begin()));
}

}  // namespace tarry::core
