#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "props/checks/record_history.hpp"

namespace tarry::props {

/// Which of one route's records must be delivered before which, according to the route's ordering.
///
/// The `order` check uses this to find records that overtook others, and HistoryIndex to compute ready times.
/// The relation is held as a directed acyclic graph, whose size is linear in the number of records. A record
/// is named by its position in the constructor's `records`.
class HappensBefore {
 public:
  /// Which records `partition` ordering relates. The other orderings ignore the scope.
  enum class Scope : std::uint8_t {
    source_partition,  ///< All the records of a source partition. This is the order in which a route sends.
    target_partition,  ///< Only those that also reached the same partition of the target.
  };

  /// `records` must be sorted by `log_of` and then by offset. The object keeps no reference to them.
  HappensBefore(std::span<const RecordHistory> records, Ordering ordering, Scope scope);
  HappensBefore(const HappensBefore&) = delete;
  HappensBefore& operator=(const HappensBefore&) = delete;
  ~HappensBefore();

  /// Takes one weight for each record, such as its delivery time. Returns, for each record, the record with
  /// the highest weight among itself and all those that must precede it, directly or indirectly. A record
  /// wins a tie with its ancestors.
  [[nodiscard]] std::vector<std::size_t> heaviest_ancestors(std::span<const std::int64_t> weights) const;

  /// A shortest chain of records that starts with `from` and ends with `to`, in which each record must
  /// precede the next. Empty if `from` need not precede `to`.
  [[nodiscard]] std::vector<std::size_t> shortest_chain(std::size_t from, std::size_t to) const;

 private:
  struct Graph;  ///< Keeps Boost.Graph, which is slow to compile, out of this header.
  std::unique_ptr<Graph> graph_;
  std::size_t record_count_;
};

/// Groups a schedule route's records by source partition and, under key order, by key. Sorts each group into
/// the order in which it must be delivered: by due time, and then by offset. Returns positions in `records`.
/// Records for which `is_ordered` is false are left out.
std::vector<std::vector<std::size_t>> ordered_schedules(std::span<const RecordHistory> records,
                                                        HappensBefore::Scope scope);

}  // namespace tarry::props
