#include "sim/cluster/cluster.hpp"

#include <algorithm>
#include <utility>

#include "sim/cluster/append_tracker.hpp"
#include "sim/cluster/consumer_tracker.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

Cluster::Cluster(const ClusterOptions& options, BrokerObserver& observer, ObstacleObserver& obstacles)
    : obstacles_{&obstacles},
      mock_{options.brokers},
      has_failover_{!options.without.contains(BrokerFeature::failover)} {
  create_topics_and_groups(options);
  add_interceptors(options, observer);
  const auto handler = [this](Connection& connection, const protocol::Request& request) {
    return interceptors_.back()->handle(connection, request);
  };
  for (std::int32_t id = 1; id <= options.brokers; ++id) {
    brokers_.push_back({.listener = BrokerListener{BrokerId{id}, mock_.port(BrokerId{id}), handler}});
    brokers_.back().listener.open();
  }
}

void Cluster::create_topics_and_groups(const ClusterOptions& options) {
  Random random = Simulation::current().random("leaders");
  const auto any_broker = [&] {
    return static_cast<std::int32_t>(random.below(static_cast<std::uint64_t>(options.brokers)));
  };
  for (const ClusterOptions::Topic& wanted : options.topics) {
    mock_.create_topic(wanted.name, wanted.final_partitions);
    ClusterState::Topic& topic = state_.topics[wanted.name];
    topic.partition_count = wanted.partitions;
    // Leaders are assigned as Kafka assigns them: round-robin from a random broker. The mock would use only
    // its first three brokers.
    const std::int32_t start = any_broker();
    for (std::int32_t index = 0; index < wanted.final_partitions; ++index) {
      topic.partitions.push_back({.leader = BrokerId{1 + ((start + index) % options.brokers)}});
      mock_.set_leader(wanted.name, index, topic.partitions.back().leader);
    }
  }
  std::vector<std::string> groups = options.groups;
  groups.emplace_back(transaction_coordinator_key);
  for (const std::string& group : groups) {
    state_.coordinators[group].broker = BrokerId{1 + any_broker()};
    mock_.set_coordinator(group, state_.coordinators[group].broker);
  }
}

void Cluster::add_interceptors(const ClusterOptions& options, BrokerObserver& observer) {
  const auto add_feature = [&](BrokerFeature feature, std::unique_ptr<Interceptor> interceptor) {
    if (!options.without.contains(feature)) intercept(std::move(interceptor));
  };
  // The order matters. The first interceptor here is next to the mock, and the last is the first to see a
  // request.
  intercept(track_appends(state_, observer, !options.without.contains(BrokerFeature::transactions)));
  add_feature(BrokerFeature::log_size_guard, guard_log_size());
  add_feature(BrokerFeature::producer_sequences, check_producer_sequences(state_));
  add_feature(BrokerFeature::multi_batch_fetch, fetch_multiple_batches(state_));
  add_feature(BrokerFeature::topic_expansion, hide_future_partitions(state_));
  add_feature(BrokerFeature::slow_members, await_slow_members());
  add_feature(BrokerFeature::commits_while_joining, accept_commits_while_joining());
  add_feature(BrokerFeature::commit_metadata_limit, limit_commit_metadata());
  add_feature(BrokerFeature::coordinator_loading, refuse_commits_while_loading(state_));
  add_feature(BrokerFeature::late_sync_group, answer_late_syncs());
  add_feature(BrokerFeature::repeated_join, replace_repeated_joins());
  add_feature(BrokerFeature::member_ids, issue_member_ids());
  add_feature(BrokerFeature::transactions, coordinate_transactions(state_, mock_, observer, *obstacles_));
  add_feature(BrokerFeature::transactions, serve_stable_reads(state_));
  intercept(track_consumers(observer, *obstacles_));
  add_feature(BrokerFeature::long_poll, hold_empty_fetches(state_));
}

void Cluster::intercept(std::unique_ptr<Interceptor> interceptor) {
  if (!interceptors_.empty()) interceptor->set_next(*interceptors_.back());
  interceptors_.push_back(std::move(interceptor));
}

bool Cluster::stop_broker(BrokerId id, bool failover) {
  Broker& stopped = broker(id);
  stopped.listener.close();
  stopped.failed_over = stopped.failed_over || (failover && has_failover_);
  const bool was_up = stopped.outages++ == 0;
  move_leaders();
  return was_up;
}

void Cluster::start_broker(BrokerId id) {
  Broker& started = broker(id);
  if (--started.outages > 0) return;
  started.failed_over = false;
  started.listener.open();
  move_leaders();
}

void Cluster::move_leaders() {
  std::set<BrokerId> failed_over;
  std::vector<BrokerId> up;
  for (const Broker& each : brokers_) {
    if (each.failed_over) failed_over.insert(each.listener.broker());
    if (each.outages == 0) up.push_back(each.listener.broker());
  }
  report_leaders();
  fail_over(mock_, state_, failed_over, up);
  report_leaders();
}

void Cluster::report_leaders() {
  for (const auto& [name, topic] : state_.topics) {
    for (std::int32_t index = 0; const ClusterState::Partition& partition : topic.partitions)
      obstacles_->leader_is_up(name, index++, broker(partition.leader).outages == 0);
  }
  for (const auto& [group, coordinator] : state_.coordinators)
    obstacles_->coordinator_is_up(group, broker(coordinator.broker).outages == 0);
}

}  // namespace tarry::sim
