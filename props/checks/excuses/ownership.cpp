#include "props/checks/excuses/ownership.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

namespace tarry::props {
namespace {

bool contains(const std::vector<std::int32_t>& partitions, std::int32_t partition) {
  return std::ranges::find(partitions, partition) != partitions.end();
}

/// Replays one route's group, an event at a time.
class GroupReplay {
 public:
  GroupReplay(Ownership& result, const Route& route, const std::set<std::int32_t>& partitions)
      : result_{&result}, route_{&route} {
    for (const std::int32_t partition : partitions) vacate(partition, Instant::zero());
  }

  void operator()(const auto& /*unrelated*/) {}

  void operator()(const TopicGrew& growth) {
    if (growth.topic != route_->from) return;
    for (auto& [instance, member] : members_)
      member.source_grew_at = std::min(member.source_grew_at, growth.t);
  }

  void operator()(const RebalanceAnnounced& announced) {
    if (announced.route == route_->name) begin_rebalance(announced.instance, announced.t);
  }

  void operator()(const Joining& joining) {
    if (joining.route != route_->name) return;
    begin_rebalance(joining.instance, joining.t);
    if (!joining.keeps.empty()) members_[joining.instance].is_cooperative = true;
    end_revocation(members_[joining.instance], joining.t);
    release_all_but(joining.keeps, joining.instance, stopped_work_at(joining.instance, joining.t), joining.t);
  }

  void operator()(const Assigned& assigned) {
    if (assigned.route != route_->name) return;
    Member& member = members_[assigned.instance];
    end_rebalance(member, assigned.t);
    note_change(assigned.t);
    const bool revokes = std::ranges::any_of(result_->periods, [&](const auto& entry) {
      const Ownership::Period& last = entry.second.back();
      return last.instance == assigned.instance && last.released == never &&
             !contains(assigned.partitions, entry.first);
    });
    if (revokes) member.revocation = result_->reassignments.size();
    result_->reassignments.push_back({assigned.instance, assigned.t, revokes ? never : assigned.t});
    vacate_all_but(assigned.partitions, assigned.instance, assigned.t);
    if (member.stopping) return;
    for (const std::int32_t partition : assigned.partitions) take(partition, assigned.instance, assigned.t);
  }

  void operator()(const Fetched& fetched) {
    const auto found = result_->periods.find(fetched.partition);
    if (fetched.route != route_->name || found == result_->periods.end() ||
        found->second.back().instance != fetched.instance)
      return;
    for (Ownership::Period& earlier : found->second | std::views::reverse | std::views::drop(1)) {
      if (earlier.read_by_successor) break;
      earlier.read_by_successor = fetched.t;
    }
  }

  void operator()(const StopRequested& stop) {
    members_[stop.instance].stopping = true;
    note_change(stop.t);
    vacate_all_but({}, stop.instance, stopped_work_at(stop.instance, stop.t));
  }

  void operator()(const InstanceChanged& change) {
    const bool expelled = change.state == InstanceChanged::State::expelled;
    if (expelled && change.detail != route_->name) return;
    note_change(change.t);
    release_all_but({}, change.instance, stopped_work_at(change.instance, change.t), change.t);
    if (expelled) return;

    if (change.state == InstanceChanged::State::killed && members_[change.instance].rebalance)
      result_->crashes_while_joining.push_back(change.t);
    end_rebalance(members_[change.instance], change.t);
    members_[change.instance] = {};
    if (change.state == InstanceChanged::State::started) {
      running_.insert(change.instance);
      if (const auto gap = std::exchange(without_instances_, std::nullopt))
        result_->group_changes[*gap].end = change.t;
    } else if (running_.erase(change.instance) > 0 && running_.empty() &&
               change.state != InstanceChanged::State::failed) {
      // A subject that has ended by itself has no excuse for being away.
      without_instances_ = result_->group_changes.size();
      result_->group_changes.push_back({change.t, never});
    }
  }

 private:
  struct Member {
    std::optional<std::size_t> rebalance{};   ///< The one that it is in, as an index.
    std::optional<std::size_t> revocation{};  ///< The same, among the reassignments.
    Instant source_grew_at = never;           ///< The first growth that it has not yet joined for.
    bool is_cooperative = false;              ///< It was seen to keep partitions through a rebalance.
    bool stopping = false;
  };

  void note_change(Instant time) { result_->group_changes.push_back({time, time}); }

  /// For a member that is seen to give up partitions at this time. An eager member stops work as soon as it
  /// learns of a rebalance, and joins only once it has finished its sends.
  Instant stopped_work_at(int instance, Instant time) {
    const Member& member = members_[instance];
    if (member.is_cooperative) return time;
    return std::min({time, member.source_grew_at,
                     member.rebalance ? result_->rebalances[*member.rebalance].begin : never});
  }

  void begin_rebalance(int instance, Instant time) {
    note_change(time);
    std::optional<std::size_t>& current = members_[instance].rebalance;
    if (current) return;
    current = result_->rebalances.size();
    result_->rebalances.push_back({instance, time});
  }

  void end_revocation(Member& member, Instant time) {
    if (const auto current = std::exchange(member.revocation, std::nullopt))
      result_->reassignments[*current].end = time;
  }

  void end_rebalance(Member& member, Instant time) {
    end_revocation(member, time);
    if (const auto current = std::exchange(member.rebalance, std::nullopt))
      result_->rebalances[*current].end = time;
    member.source_grew_at = never;
  }

  void vacate(std::int32_t partition, Instant time) {
    if (open_vacancies_.try_emplace(partition, result_->vacancies.size()).second)
      result_->vacancies.push_back({partition, time});
  }

  void vacate_all_but(const std::vector<std::int32_t>& kept, int instance, Instant time) {
    for (const auto& [partition, periods] : result_->periods) {
      if (periods.back().instance == instance && !contains(kept, partition))
        vacate(partition, std::max(time, periods.back().begin));
    }
  }

  void release_all_but(const std::vector<std::int32_t>& kept, int instance, Instant vacated,
                       Instant released) {
    vacate_all_but(kept, instance, vacated);
    for (auto& [partition, periods] : result_->periods) {
      Ownership::Period& last = periods.back();
      if (last.instance == instance && !contains(kept, partition))
        last.released = std::min(last.released, released);
    }
  }

  void take(std::int32_t partition, int instance, Instant time) {
    std::vector<Ownership::Period>& periods = result_->periods[partition];
    // The last owner may have stopped work for this rebalance, and then have been left out of it.
    if (!periods.empty() && periods.back().instance != instance) {
      const Instant stopped = stopped_work_at(periods.back().instance, time);
      if (stopped < time) vacate(partition, std::max(stopped, periods.back().begin));
    }
    if (const auto vacancy = open_vacancies_.extract(partition)) {
      result_->vacancies[vacancy.mapped()].end = time;
    } else if (!periods.empty() && periods.back().instance == instance) {
      return;
    }
    if (!periods.empty()) {
      periods.back().released = std::min(periods.back().released, time);
      periods.back().superseded = time;
    }
    periods.push_back({instance, time});
  }

  Ownership* result_;
  const Route* route_;
  std::map<int, Member> members_;
  std::set<int> running_;
  std::map<std::int32_t, std::size_t> open_vacancies_;  ///< Indexes, by partition.
  std::optional<std::size_t> without_instances_;        ///< The index of the open GroupChange.
};

}  // namespace

Ownership::Ownership(const History& history, const Route& route, const std::set<std::int32_t>& partitions) {
  GroupReplay replay{*this, route, partitions};
  for (const Event& event : history) std::visit(replay, event);
}

const Ownership::Period* Ownership::period_at(std::int32_t partition, Instant time) const {
  const auto found = periods.find(partition);
  if (found == periods.end()) return nullptr;
  const auto next = std::ranges::upper_bound(found->second, time, {}, &Period::begin);
  return next == found->second.begin() ? nullptr : &*std::prev(next);
}

const Ownership::Period* Ownership::last_period_of(int instance, std::int32_t partition, Instant time) const {
  const auto found = periods.find(partition);
  if (found == periods.end()) return nullptr;
  for (const Period& period : found->second | std::views::reverse) {
    if (period.instance == instance && period.begin <= time) return &period;
  }
  return nullptr;
}

}  // namespace tarry::props
