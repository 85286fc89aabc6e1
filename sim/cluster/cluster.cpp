#include "sim/cluster/cluster.hpp"

#include <algorithm>
#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

Cluster::Cluster(const ClusterOptions& plan, BrokerObserver& observer)
    : mock_{plan.brokers}, fails_over_{!plan.without.contains(BrokerFeature::failover)} {
  create_topics_and_groups(plan);
  add_layers(plan, observer);
  const auto handler = [this](Connection& connection, const protocol::Request& request) {
    return layers_.back()->handle(connection, request);
  };
  for (std::int32_t id = 1; id <= plan.brokers; ++id) {
    brokers_.push_back({.front = BrokerListener{BrokerId{id}, mock_.port(BrokerId{id}), handler}});
    brokers_.back().front.open();
  }
}

void Cluster::create_topics_and_groups(const ClusterOptions& plan) {
  Random random = Simulation::current().random("leaders");
  const auto any_broker = [&] {
    return static_cast<std::int32_t>(random.below(static_cast<std::uint64_t>(plan.brokers)));
  };
  for (const ClusterOptions::Topic& planned : plan.topics) {
    mock_.create_topic(planned.name, planned.final_partitions);
    ClusterState::Topic& topic = state_.topics[planned.name];
    topic.visible = planned.partitions;
    // As Kafka does it: in turn, from a random start. The mock would use only its first three brokers.
    const std::int32_t start = any_broker();
    for (std::int32_t index = 0; index < planned.final_partitions; ++index) {
      topic.partitions.push_back({.leader = BrokerId{1 + ((start + index) % plan.brokers)}});
      mock_.set_leader(planned.name, index, topic.partitions.back().leader);
    }
  }
  std::vector<std::string> groups = plan.groups;
  groups.emplace_back(transaction_group);
  for (const std::string& group : groups) {
    state_.coordinators[group].broker = BrokerId{1 + any_broker()};
    mock_.set_coordinator(group, state_.coordinators[group].broker);
  }
}

void Cluster::add_layers(const ClusterOptions& plan, BrokerObserver& observer) {
  const auto correct = [&](BrokerFeature correction, std::unique_ptr<Interceptor> layer) {
    if (!plan.without.contains(correction)) intercept(std::move(layer));
  };
  intercept(watch_appends(state_, observer, !plan.without.contains(BrokerFeature::transactions)));
  correct(BrokerFeature::log_guard, guard_log_size());
  correct(BrokerFeature::producer_sequences, check_producer_sequences(state_));
  correct(BrokerFeature::joined_batches, join_batches(state_));
  correct(BrokerFeature::topic_growth, hide_future_partitions(state_));
  correct(BrokerFeature::slow_members, await_slow_members());
  correct(BrokerFeature::commits_while_joining, accept_commits_while_joining());
  correct(BrokerFeature::metadata_limit, limit_commit_metadata());
  correct(BrokerFeature::coordinator_load, refuse_commits_while_loading(state_));
  correct(BrokerFeature::late_sync, answer_late_syncs());
  correct(BrokerFeature::repeated_join, replace_repeated_joins());
  correct(BrokerFeature::member_ids, issue_member_ids());
  correct(BrokerFeature::transactions, coordinate_transactions(state_, mock_, observer));
  correct(BrokerFeature::transactions, serve_stable_reads(state_));
  intercept(watch_consumers(observer));
  correct(BrokerFeature::long_poll, hold_empty_fetches(state_));
}

void Cluster::intercept(std::unique_ptr<Interceptor> layer) {
  if (!layers_.empty()) layer->put_before(*layers_.back());
  layers_.push_back(std::move(layer));
}

bool Cluster::stop_broker(BrokerId id, bool failover) {
  Broker& stopped = broker(id);
  stopped.front.close();
  stopped.replaced = stopped.replaced || (failover && fails_over_);
  const bool was_up = stopped.outages++ == 0;
  move_leaders();
  return was_up;
}

void Cluster::start_broker(BrokerId id) {
  Broker& started = broker(id);
  if (--started.outages > 0) return;
  started.replaced = false;
  started.front.open();
  move_leaders();
}

bool Cluster::serves_transactions_to(BrokerId broker, const std::string& topic) const {
  return state_.coordinators.find(transaction_group)->second.broker == broker ||
         std::ranges::count(state_.topics.at(topic).partitions, broker, &ClusterState::Partition::leader) > 0;
}

void Cluster::move_leaders() {
  std::set<BrokerId> replaced;
  std::vector<BrokerId> up;
  for (const Broker& each : brokers_) {
    if (each.replaced) replaced.insert(each.front.broker());
    if (each.outages == 0) up.push_back(each.front.broker());
  }
  fail_over(mock_, state_, replaced, up);
}

}  // namespace tarry::sim
