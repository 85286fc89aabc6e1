#include "sim/recorder/obstacle_recorder.hpp"

#include <algorithm>
#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

Instant now() { return Simulation::current().now(); }

}  // namespace

template <typename T, typename Key>
T& ObstacleRecorder::begin(Ongoing<Key>& ongoing, const Key& key, T event) {
  const auto [entry, is_new] = ongoing.try_emplace(key, history_->size());
  if (is_new) history_->emplace_back(std::move(event));
  return std::get<T>(history_->at(entry->second));
}

template <typename T, typename Key>
void ObstacleRecorder::end(Ongoing<Key>& ongoing, const Key& key) {
  if (const auto entry = ongoing.extract(key)) std::get<T>(history_->at(entry.mapped())).until = now();
}

// Each heartbeat repeats the news. Only the first counts, or a member could excuse itself by not joining.
void ObstacleRecorder::rebalance_announced(const Process& client, std::string_view group) {
  const Route* route = route_of(group);
  if (route != nullptr && announced_.emplace(client.host->instance, route->name).second)
    history_->emplace_back(props::RebalanceAnnounced{now(), route->name, client.host->instance});
}

void ObstacleRecorder::joining(const Process& client, std::string_view group,
                               const std::vector<std::int32_t>& keeps) {
  const Route* route = route_of(group);
  if (route == nullptr) return;
  announced_.erase({client.host->instance, route->name});
  history_->emplace_back(props::Joining{now(), route->name, client.host->instance, keeps});
}

void ObstacleRecorder::commit_refused(const Process& client, std::string_view group) {
  if (const Route* route = route_of(group))
    history_->emplace_back(props::CommitRefused{now(), route->name, client.host->instance});
}

void ObstacleRecorder::leader_is_up(std::string_view topic, std::int32_t partition, bool up) {
  const std::pair key{std::string{topic}, partition};
  if (up) {
    end<props::LeaderAway>(absent_leaders_, key);
  } else {
    begin(absent_leaders_, key, props::LeaderAway{now(), never, key.first, partition});
  }
}

void ObstacleRecorder::coordinator_is_up(std::string_view group, bool up) {
  const Route* route = route_of(group);
  if (up) {
    end<props::CoordinatorAway>(absent_coordinators_, std::string{group});
  } else if (route != nullptr || group == transaction_coordinator_key) {
    begin(absent_coordinators_, std::string{group},
          props::CoordinatorAway{now(), never, route != nullptr ? route->name : ""});
  }
}

void ObstacleRecorder::topic_exists(std::string_view topic, bool exists) {
  const std::string name{topic};
  if (exists) {
    end<props::TopicDeleted>(deleted_topics_, name);
    return;
  }
  begin(deleted_topics_, name, props::TopicDeleted{now(), never, name});
  // Its partitions may never come back, and so never get a leader.
  for (auto leader = absent_leaders_.lower_bound({name, 0});
       leader != absent_leaders_.end() && leader->first.first == name;)
    leader_is_up(name, (leader++)->first.second, true);
}

void ObstacleRecorder::coordinator_moved(std::string_view group) {
  if (absent_coordinators_.contains(std::string{group})) return;
  coordinator_is_up(group, false);
  coordinator_is_up(group, true);
}

void ObstacleRecorder::transaction_has_partition(const Process& client, std::int64_t producer,
                                                 std::string_view topic, std::int32_t partition) {
  transaction_of(client, producer).partitions.push_back({std::string{topic}, partition});
}

void ObstacleRecorder::transaction_has_offsets(const Process& client, std::int64_t producer,
                                               std::string_view group) {
  if (const Route* route = route_of(group)) transaction_of(client, producer).route = route->name;
}

void ObstacleRecorder::transaction_ended(std::int64_t producer) {
  end<props::TransactionOpen>(transactions_, producer);
}

props::TransactionOpen& ObstacleRecorder::transaction_of(const Process& client, std::int64_t producer) {
  return begin(transactions_, producer, props::TransactionOpen{now(), never, client.host->instance});
}

const Route* ObstacleRecorder::route_of(std::string_view group) const {
  const auto found = std::ranges::find(*routes_, group, &Route::group);
  return found == routes_->end() ? nullptr : &*found;
}

}  // namespace tarry::sim
