#pragma once

#include <map>
#include <vector>

#include "props/checks/fault_windows.hpp"
#include "props/checks/record_history.hpp"

namespace tarry::props {

/// A history, sorted by record for the checks and plots. It points into the history and the contract.
struct HistoryIndex {
  struct RouteIndex {
    const Route* route;
    std::vector<RecordHistory> records;  ///< By partition, then offset.
    /// By the faults that open them. Most records share the same.
    std::map<std::vector<bool>, FaultWindows> windows{};
  };

  HistoryIndex(const History& history, const Spec& held_to);
  HistoryIndex(const HistoryIndex&) = delete;
  HistoryIndex& operator=(const HistoryIndex&) = delete;
  ~HistoryIndex() = default;

  const History* history;
  const Spec* spec;
  std::vector<RouteIndex> routes;
  std::vector<const Fault*> faults;
  std::vector<const InstanceChanged*> instance_changes;
  std::vector<const BufferPeak*> buffer_peaks;
  /// Deliveries of something that was never produced to their route's source.
  std::vector<const Delivered*> unexpected_deliveries;
  std::size_t produced_count = 0;

  void for_each_record(auto visit) const {
    for (const RouteIndex& route : routes) {
      for (const RecordHistory& journey : route.records) visit(journey);
    }
  }
};

}  // namespace tarry::props
