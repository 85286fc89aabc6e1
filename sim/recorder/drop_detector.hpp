#pragma once

#include <set>

#include "props/history/history.hpp"
#include "sim/base/time.hpp"
#include "sim/cluster/broker_observer.hpp"
#include "sim/recorder/route_progress.hpp"

namespace tarry::sim {

/// Infers from a route's commits which records the route has ended without delivering them, and adds
/// `Dropped` and `Released` events to the history.
///
/// Dropping or cancelling a record leaves no trace at the brokers other than a commit that counts the record
/// as finished. The events only report that. The checks decide whether the route had a reason.
class DropDetector {
 public:
  /// The history must outlive this object.
  explicit DropDetector(props::History& history) : history_{&history} {}

  /// The brokers have appended a cancel or a replacement for this record, so ending the record is not a drop.
  void on_cancel(props::RecordId cancel_target) { cancelled_.insert(cancel_target); }
  /// An operator has told the route to drop or to cancel a record.
  void on_command(const props::CommandRecorded& command) {
    commands_.emplace(command.route, command.kind, command.id);
  }
  /// Call this before `progress.commit`.
  void on_commit(RouteProgress& progress, const CommittedOffset& commit, Instant now);

 private:
  void on_schedule_commit(RouteProgress& progress, const CommittedOffset& commit, Instant now);
  void on_fixed_delay_commit(RouteProgress& progress, const CommittedOffset& commit, Instant now);

  [[nodiscard]] bool may_drop(const Route& route, props::RecordId id) const {
    return route.on_give_up == GiveUp::drop ||
           commands_.contains({route.name, props::CommandRecorded::Kind::drop, id});
  }

  props::History* history_;
  std::set<std::tuple<std::string, props::CommandRecorded::Kind, std::optional<props::RecordId>>> commands_;
  std::set<props::RecordId> cancelled_;
};

}  // namespace tarry::sim
