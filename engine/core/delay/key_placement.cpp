#include "engine/core/delay/key_placement.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

#include "engine/base/assert.hpp"

namespace tarry::core {
namespace {

/// A key that a partitioner places at random can be anywhere.
bool puts_in(const PartitionForKey& partitioner, PartitionId partition, std::string_view key,
             std::int32_t count) {
  return partitioner(key, count).value_or(partition) == partition;
}

}  // namespace

std::int32_t last_count_explaining(std::span<const PartitionForKey> partitioners, PartitionId partition,
                                   std::string_view key, std::int32_t largest) {
  const auto explains = [&](const PartitionForKey& each) { return puts_in(each, partition, key, largest); };
  while (largest > 0 && std::ranges::none_of(partitioners, explains)) --largest;
  return largest;
}

std::optional<PartitionerSet> KeyPlacement::candidates() const {
  return is_promised() ? std::nullopt : std::optional{candidates_};
}

std::optional<PartitionId> KeyPlacement::home(std::string_view key, std::int32_t count) const {
  TARRY_ASSERT(is_known());
  return partitioners_[static_cast<std::size_t>(std::countr_zero(candidates_))](key, count);
}

bool KeyPlacement::is_home(PartitionId partition, std::string_view key, std::int32_t count) const {
  for (std::size_t index = 0; index < partitioners_.size(); ++index) {
    if ((candidates_ & (1U << index)) != 0 && !puts_in(partitioners_[index], partition, key, count))
      return false;
  }
  return has_candidates();
}

std::int32_t KeyPlacement::guess_count(PartitionId partition, std::string_view key, CountRange counts) const {
  const std::int32_t first_possible = std::max(counts.smallest, static_cast<std::int32_t>(partition) + 1);
  for (std::int32_t count = first_possible; count <= counts.largest; ++count) {
    const auto explains = [&](const PartitionForKey& each) { return puts_in(each, partition, key, count); };
    if (std::ranges::any_of(partitioners_, explains)) return count;
  }
  return first_possible;
}

std::int32_t KeyPlacement::earliest_count(std::span<const PlacedKey> records, std::int32_t current) const {
  const auto earliest_under = [&](std::span<const PartitionForKey> partitioners) {
    std::int32_t earliest = current;
    // A record can fit a large count by chance. But it is unlikely to have a larger one than its successor.
    std::map<std::string_view, std::int32_t> successors_counts;
    for (const auto& [partition, key] : records | std::views::reverse) {
      std::int32_t& count = successors_counts.try_emplace(key, current).first->second;
      count = last_count_explaining(partitioners, partition, key, count);
      if (count == 0) count = last_count_explaining(partitioners, partition, key, current);
      earliest = std::min(earliest, count);
    }
    return earliest;
  };
  std::vector<std::int32_t> counts;
  counts.reserve(partitioners_.size());
  for (const PartitionForKey& partitioner : partitioners_)
    counts.push_back(earliest_under({&partitioner, 1}));
  if (std::ranges::count(counts, current) > 0) return current;
  std::erase(counts, 0);
  if (!counts.empty()) return std::ranges::min(counts);
  const std::int32_t under_several = earliest_under(partitioners_);
  return under_several == 0 ? current : under_several;
}

void KeyPlacement::learn_from(PartitionId partition, std::string_view key, CountRange counts) {
  PartitionerSet explaining = 0;
  for (std::size_t index = 0; index < partitioners_.size(); ++index) {
    if (last_count_explaining({&partitioners_[index], 1}, partition, key, counts.largest) >= counts.smallest)
      explaining |= 1U << index;
  }
  learn_from(explaining);
}

void KeyPlacement::learn_from(PartitionerSet others_candidates) {
  if (!is_promised()) candidates_ &= others_candidates;
}

}  // namespace tarry::core
