#include "sim/recorder/obstacle_recorder.hpp"

#include <algorithm>
#include <utility>

#include "sim/recorder/operator_records.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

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
  for (const Route* route : routes_of(group)) {
    if (announced_.emplace(client.host->instance, route->name).second)
      history_->emplace_back(props::RebalanceAnnounced{now(), route->name, client.host->instance});
  }
}

void ObstacleRecorder::joining(const Process& client, std::string_view group,
                               const PartitionsByTopic& keeps) {
  for (const Route* route : routes_of(group)) {
    announced_.erase({client.host->instance, route->name});
    history_->emplace_back(
        props::Joining{now(), route->name, client.host->instance, partitions_of(route->from, keeps)});
  }
}

void ObstacleRecorder::fenced_by_stale_join(const Process& client) {
  if (client.host->instance != 0) on_fenced_(client.host->instance);
}

void ObstacleRecorder::commit_refused(const Process& client, std::string_view group) {
  for (const Route* route : routes_of(group))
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
  for (const std::string& route : coordinator_keys(group)) {
    if (up) {
      end<props::CoordinatorAway>(absent_coordinators_, route);
    } else {
      begin(absent_coordinators_, route, props::CoordinatorAway{now(), never, route});
    }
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
  for (const std::string& route : coordinator_keys(group)) {
    if (!absent_coordinators_.contains(route))
      history_->emplace_back(props::CoordinatorAway{now(), now(), route});
  }
}

void ObstacleRecorder::transaction_has_partition(const Process& client, std::int64_t producer,
                                                 std::string_view topic, std::int32_t partition) {
  transaction_of(client, producer).partitions.push_back({std::string{topic}, partition});
}

void ObstacleRecorder::transaction_has_offsets(const Process& client, std::int64_t producer,
                                               std::string_view group) {
  if (const std::vector routes = routes_of(group); !routes.empty())
    transaction_of(client, producer).route = routes.front()->name;
}

void ObstacleRecorder::transaction_ended(std::int64_t producer) {
  end<props::TransactionOpen>(transactions_, producer);
}

props::TransactionOpen& ObstacleRecorder::transaction_of(const Process& client, std::int64_t producer) {
  return begin(
      transactions_, producer,
      props::TransactionOpen{
          .t = now(), .instance = client.host->instance, .by_operator = client.host->name == operator_host});
}

std::vector<std::string> ObstacleRecorder::coordinator_keys(std::string_view group) const {
  if (group == transaction_coordinator_key) return {""};
  std::vector<std::string> names;
  std::ranges::transform(routes_of(group), std::back_inserter(names), &Route::name);
  return names;
}

std::vector<const Route*> ObstacleRecorder::routes_of(std::string_view group) const {
  std::vector<const Route*> found;
  for (const Route& route : *routes_) {
    if (route.group == group) found.push_back(&route);
  }
  return found;
}

}  // namespace tarry::sim
