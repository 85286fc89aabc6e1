#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "engine/core/route/route_state_machine.hpp"
#include "tarry/stats.hpp"

namespace tarry::service {

/// Logs and counts what happens to one route's records. Only the route's thread may call it, except for
/// `stats`.
class RouteMetrics {
 public:
  struct RouteState {
    bool ready;
    bool paused;
  };

  explicit RouteMetrics(Route route) : route_{std::move(route)} {}

  void on_send_result(const core::SendResult& result, core::SendDisposition outcome, Now now);
  /// Shows in `stats` the deliveries since the last call. That takes one lock for a whole batch of them.
  void publish_deliveries();
  void on_misplaced(const core::MisplacedRecord& misplaced) const;
  void on_schedule_event(const core::ScheduleEvent& event);
  void on_command_event(const core::CommandEvent& event);
  /// Retention deleted these offsets before the route read them. An empty range is ignored.
  void on_expired(PartitionId partition, OffsetRange range);
  /// The record has no timestamp, or one too far ahead, so its delay counts from now.
  void on_untrusted_timestamp(PartitionId partition, const PackedRecord& record);

  /// True about once a second, when the gauges should be refreshed with `update_status`.
  [[nodiscard]] bool wants_status(SteadyTime now) const;
  /// `end_of` gives a partition's end offset as of its last fetch.
  void update_status(const std::vector<core::PartitionStatus>& partitions,
                     const std::function<Offset(PartitionId)>& end_of, RouteState state, Now now);

  /// May be called from any thread.
  [[nodiscard]] Stats stats() const;

 private:
  /// The record that is first in line in a partition, if it is due or unread. The partition is stalled if
  /// that record stays first for too long.
  struct FirstInLine {
    Offset offset;
    SteadyTime since;
    bool stall_logged = false;
  };

  void log_failure(const core::SendResult& result, core::SendDisposition outcome, SteadyTime now);
  bool check_stalled(PartitionId partition, FirstInLine& first, SteadyTime now) const;

  Route route_;
  std::uint64_t delivered_ = 0;
  Lateness lateness_;
  SteadyTime next_retry_log_at_{};
  std::map<PartitionId, FirstInLine> first_in_line_;

  mutable std::mutex mutex_;  ///< Guards the members below. The route's thread may read them without it.
  Stats stats_;
  std::optional<SteadyTime> status_updated_at_;
};

}  // namespace tarry::service
