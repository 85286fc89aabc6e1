#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "engine/core/route/route_state_machine.hpp"
#include "tarry/stats.hpp"

namespace tarry::service {

/// Logs and counts what becomes of one route's records. One thread writes it.
class RouteMetrics {
 public:
  explicit RouteMetrics(Route route) : route_{std::move(route)} {}

  void note(const core::Result& result, core::SendDisposition conclusion, Now now);
  void note(const core::MisplacedRecord& misplaced) const;
  void note(const core::ScheduleEvent& notice);
  void note_expired(PartitionId partition, OffsetRange range);
  void note_odd_timestamp(PartitionId partition, const Record& record);

  [[nodiscard]] bool wants_status(SteadyTime now) const;
  /// `end_of` gives a partition's end as of its last fetch.
  void update_status(const std::vector<core::PartitionStatus>& partitions,
                     const std::function<Offset(PartitionId)>& end_of, bool ready, Now now);

  /// From any thread.
  [[nodiscard]] Stats stats() const;

 private:
  /// A partition that has work due at this offset.
  struct Wait {
    Offset first;
    SteadyTime since;
    bool reported = false;
  };

  void log_failure(const core::Result& result, core::Disposition disposition, SteadyTime now);
  bool is_stalled(PartitionId partition, Wait& wait, SteadyTime now) const;

  Route route_;
  SteadyTime quiet_until_{};
  std::map<PartitionId, Wait> waits_;

  mutable std::mutex mutex_;  ///< The writing thread reads without it.
  Stats stats_;
  std::optional<SteadyTime> taken_at_;
};

}  // namespace tarry::service
