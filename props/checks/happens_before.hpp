#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "props/checks/record_history.hpp"

namespace tarry::props {

/// A schedule route's records of each key and partition, by due time and then offset.
std::vector<std::vector<std::size_t>> ordered_schedules(std::span<const RecordHistory> journeys);

/// Which of one route's records must precede which, as a graph whose size is linear in their number.
/// Records are named by their index among the journeys, which are sorted by partition and offset.
class HappensBefore {
 public:
  /// Whether `partition` ordering links all of a partition's records, or those that reached the same one.
  enum class Scope : std::uint8_t { source_partition, target_partition };

  HappensBefore(std::span<const RecordHistory> journeys, Ordering ordering, Scope scope);
  HappensBefore(const HappensBefore&) = delete;
  HappensBefore& operator=(const HappensBefore&) = delete;
  ~HappensBefore();

  /// For each record, the one with the highest weight among itself and all that must precede it.
  [[nodiscard]] std::vector<std::size_t> heaviest_ancestors(std::span<const std::int64_t> weights) const;

  /// A shortest chain of records, each of which must precede the next. Empty if there is none.
  [[nodiscard]] std::vector<std::size_t> shortest_chain(std::size_t from, std::size_t to) const;

 private:
  struct Graph;
  std::unique_ptr<Graph> graph_;
  std::size_t records_;
};

}  // namespace tarry::props
