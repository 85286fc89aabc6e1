#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/core/route/route_settings.hpp"

namespace tarry::core {

/// The largest partition count up to `largest` under which one of the partitioners puts the key there, or 0.
std::int32_t last_count_explaining(std::span<const PartitionForKey> partitioners, PartitionId partition,
                                   std::string_view key, std::int32_t largest);

/// What a route knows about how its source's producers place keys.
///
/// It starts with some partitioners as candidates, and rules out each one that a record contradicts. While
/// exactly one is left, the placement is *known*. Otherwise a key may have been in any partition.
class KeyPlacement {
 public:
  /// The partition counts from `smallest` to `largest`, inclusive.
  struct CountRange {
    std::int32_t smallest;
    std::int32_t largest;
  };

  struct PlacedKey {
    PartitionId partition;
    std::string key;
  };

  /// A single partitioner is the user's promise, and is never ruled out.
  explicit KeyPlacement(std::vector<PartitionForKey> partitioners)
      : partitioners_{std::move(partitioners)}, candidates_{(1U << partitioners_.size()) - 1} {}

  [[nodiscard]] bool is_promised() const { return partitioners_.size() == 1; }
  [[nodiscard]] bool is_known() const { return is_single(candidates_); }
  [[nodiscard]] bool has_candidates() const { return candidates_ != 0; }
  /// Empty if the partitioner is promised.
  [[nodiscard]] std::optional<PartitionerSet> candidates() const;

  /// Empty if the key is placed at random. The placement must be known.
  [[nodiscard]] std::optional<PartitionId> home(std::string_view key, std::int32_t count) const;
  /// Whether there are candidates, and all put the key in this partition.
  [[nodiscard]] bool is_home(PartitionId partition, std::string_view key, std::int32_t count) const;
  /// Guesses the count under which a record was placed. Every instance makes the same guess.
  [[nodiscard]] std::int32_t guess_count(PartitionId partition, std::string_view key,
                                         CountRange counts) const;
  /// The largest count from which on the counts up to `current` explain these records, which are sorted
  /// oldest first. If it is below `current`, the source has grown since the oldest was written.
  [[nodiscard]] std::int32_t earliest_count(std::span<const PlacedKey> records, std::int32_t current) const;

  /// Rules out the candidates under which no such count explains the record.
  void learn_from(PartitionId partition, std::string_view key, CountRange counts);
  /// Rules out what another instance has ruled out.
  void learn_from(PartitionerSet others_candidates);

 private:
  std::vector<PartitionForKey> partitioners_;
  PartitionerSet candidates_;
};

}  // namespace tarry::core
