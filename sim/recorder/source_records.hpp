#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "props/history/history.hpp"
#include "sim/cluster/broker_observer.hpp"
#include "sim/recorder/route_progress.hpp"
#include "sim/recorder/source_index.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Tells each route's progress, and the index, about the records that are appended to the route's source.
class SourceRecords {
 public:
  /// The arguments must outlive it.
  SourceRecords(const Scenario& scenario, props::History& history, std::vector<RouteProgress>& routes);

  void add_from_workload(const Append& append, const Record& record, props::RecordId id);
  /// Gives an id and a `Produced` event to a record that no workload will report. Empty if no route should
  /// deliver it.
  std::optional<props::RecordId> add_unreported(const ClientInfo& client, const Append& append,
                                                const Record& record);
  /// An id to write into a record that no workload makes.
  props::RecordId new_token();

  [[nodiscard]] const SourceIndex& index() const { return index_; }

 private:
  /// A record on its way into each route that reads its topic.
  struct Entry {
    props::RecordId id;
    std::vector<props::RecordId> tokens;  ///< The known ids that are written in the record.
    std::size_t outputs = 1;
    bool is_awaited = true;
  };

  void add(const Append& append, const Record& record, const Entry& entry);

  const Scenario* scenario_;
  props::History* history_;
  std::vector<RouteProgress>* routes_;
  SourceIndex index_;
  std::uint64_t next_id_;  ///< For the next record that no workload makes.
};

/// The record's timestamp as a time since the run began.
Instant timestamp_of(const Record& record);

}  // namespace tarry::sim
