#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "props/history/history.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Follows a history that is still growing, for the events that give a run reason to go on.
class RunActivity {
 public:
  /// The scenario must outlive this object.
  explicit RunActivity(const Scenario& scenario) : scenario_{&scenario} {}

  void read_new_events(const props::History& history);

  /// The latest time at which a command arrived, or an awaited record arrived, fell due or used up one of its
  /// limited attempts. It can be in the future.
  [[nodiscard]] Instant last() const { return last_; }
  /// When the route last failed to deliver a record or a dead letter.
  [[nodiscard]] Instant last_failure_of(const Route& route) const;
  /// Whether the route's command topic has a pause, and no resume after it.
  [[nodiscard]] bool is_paused(const Route& route) const { return paused_routes_.contains(route.name); }

 private:
  void add(const props::Produced& record);
  void add(const props::CommandRecorded& command);
  void add(const props::AttemptFailed& attempt);
  void add(const auto& /*other*/) {}

  const Scenario* scenario_;
  std::size_t events_read_ = 0;
  Instant last_{};
  std::set<props::RecordId> not_awaited_;
  std::set<std::string> paused_routes_;
  std::map<std::string, Instant> last_failure_by_route_;
  std::map<std::pair<const Route*, props::RecordId>, std::int64_t> attempts_used_;
};

}  // namespace tarry::sim
