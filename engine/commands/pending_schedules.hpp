#pragma once

#include <functional>
#include <map>

#include "engine/commands/route_client.hpp"
#include "engine/core/schedule/schedule_index.hpp"
#include "engine/formats/schedule_headers.hpp"

namespace tarry::commands {

/// A schedule route's pending schedules at one moment: those in its store, and those in its source that it
/// has yet to take in. As in the engine, only an index of them is in memory.
class PendingSchedules {
 public:
  using Filter = std::function<bool(PartitionId, const ScheduleKey&)>;
  using Visitor = std::function<void(PartitionId, const ScheduleKey&, const Record&)>;

  /// Reads the whole store. `client` must outlive this object.
  explicit PendingSchedules(RouteClient& client);

  [[nodiscard]] const Checkpoints& checkpoints() const { return checkpoints_; }
  /// By source partition. The `store_offset` of a schedule that is only in the source is negative.
  [[nodiscard]] const std::map<PartitionId, core::ScheduleIndex>& indexes() const { return indexes_; }

  /// Reads the records of the schedules that `is_wanted` accepts.
  void read_records(const Filter& is_wanted, const Visitor& visit);

 private:
  void read_store();
  void read_source(const kafka::Ranges& uncommitted);
  void leave_out_cancelled_by_operator();
  [[nodiscard]] const ScheduleEntry* find(PartitionId partition, const ScheduleKey& key) const;

  RouteClient* client_;
  formats::HeaderFormat header_format_;
  Checkpoints checkpoints_;
  std::map<PartitionId, core::ScheduleIndex> indexes_;
  std::map<PartitionId, PartitionId> store_partitions_;  ///< By source partition.
};

/// Calls `visit` with each entry, in order of due time.
inline void for_each_entry(const core::ScheduleIndex& index, auto visit) {
  for (const ScheduleEntry* entry = index.first(); entry != nullptr; entry = index.first_after(entry->key))
    visit(*entry);
}

}  // namespace tarry::commands
