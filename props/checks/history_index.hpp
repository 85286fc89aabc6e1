#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "props/checks/fault_windows.hpp"
#include "props/checks/record_history.hpp"

namespace tarry::props {

/// A history's events, grouped by route and by record. This is the input of every check and every plot.
///
/// The constructor also works out each record's due time, ready time, cancel deadline and fault windows. The
/// index points into the history and the spec, so both must outlive it and stay unchanged.
struct HistoryIndex {
  /// The records that were produced to one route's source.
  struct RouteIndex {
    const Route* route;
    std::vector<RecordHistory> records;  ///< Sorted by partition, and then by offset.
    /// Owns what `RecordHistory::windows` points to. The key has one flag for each of `faults`, which is set
    /// if that fault can delay the record. Most records have the same flags, and so share one entry.
    std::map<std::vector<bool>, FaultWindows> windows{};
  };

  HistoryIndex(const History& events, const Spec& run_spec);
  HistoryIndex(const HistoryIndex&) = delete;
  HistoryIndex& operator=(const HistoryIndex&) = delete;
  ~HistoryIndex() = default;

  const History* history;
  const Spec* spec;
  std::vector<RouteIndex> routes;  ///< In the order of the spec's routes.
  std::vector<const Fault*> faults;
  std::vector<const InstanceChanged*> instance_changes;
  std::vector<const BufferPeak*> buffer_peaks;
  /// Deliveries of records that were never produced to the source of the route that delivered them.
  std::vector<const Delivered*> unexpected_deliveries;
  Instant end{};                   ///< The time of the last event.
  std::size_t produced_count = 0;  ///< The number of Produced events, for all topics.

  /// Calls `visit` with the RecordHistory of every record on every route.
  void for_each_record(auto visit) const {
    for (const RouteIndex& route : routes) {
      for (const RecordHistory& record : route.records) visit(record);
    }
  }
};

}  // namespace tarry::props
