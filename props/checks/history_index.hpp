#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "props/checks/events_by_type.hpp"
#include "props/checks/excuses/route_obstacles.hpp"
#include "props/checks/record_history.hpp"

namespace tarry::props {

/// A history's events, grouped by route and by record. This is the input of every check and every plot.
///
/// The constructor also works out each record's due time, ready time, cancel deadline and excuses. The index
/// points into the history and the spec, so both must outlive it and stay unchanged.
struct HistoryIndex {
  /// The records that were produced to one route's source.
  struct RouteIndex {
    const Route* route;
    std::vector<RecordHistory> records;  ///< Sorted by `log_of`, and then by offset.
    std::unique_ptr<const RouteObstacles> obstacles{};
    std::deque<Doubt> doubts{};  ///< Owns what `RecordHistory::doubts` points to.
  };

  HistoryIndex(const History& run_history, const Spec& run_spec);
  HistoryIndex(const HistoryIndex&) = delete;
  HistoryIndex& operator=(const HistoryIndex&) = delete;
  ~HistoryIndex() = default;

  const History* history;
  const Spec* spec;
  EventsByType events;
  std::deque<RouteIndex> routes;  ///< In the order of the spec's routes.
  /// Deliveries of records that were never produced to the source of the route that delivered them.
  std::vector<const Delivered*> unexpected_deliveries;
  Instant end{};  ///< The time of the last event.

  /// Calls `visit` with the RecordHistory of every record on every route.
  void for_each_record(auto visit) const {
    for (const RouteIndex& route : routes) {
      for (const RecordHistory& record : route.records) visit(record);
    }
  }
};

}  // namespace tarry::props
