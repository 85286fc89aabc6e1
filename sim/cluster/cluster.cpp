#include "sim/cluster/cluster.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/cluster/groups/groups.hpp"
#include "sim/cluster/logs/log_cleaner.hpp"
#include "sim/cluster/logs/logs.hpp"
#include "sim/cluster/router.hpp"
#include "sim/cluster/transactions/transactions.hpp"

namespace tarry::sim {

struct Cluster::Parts {
  explicit Parts(Brokers& brokers)
      : logs{brokers},
        groups{brokers, logs},
        transactions{brokers, logs, groups},
        router{logs, groups, transactions} {}

  Logs logs;
  Groups groups;
  Transactions transactions;
  Router router;
};

Cluster::Cluster(ClusterOptions options, BrokerObserver& observer, ObstacleObserver& obstacles)
    : brokers_{std::move(options), observer, obstacles}, parts_{std::make_unique<Parts>(brokers_)} {
  start_log_cleaner(parts_->logs);
  for (const BrokerId broker : brokers_.all())
    listeners_.emplace_back(broker, port(broker), std::bind_front(&Router::handle, &parts_->router)).open();
}

Cluster::~Cluster() = default;

std::string Cluster::bootstrap_servers() const {
  std::vector<std::string> addresses;
  for (const BrokerId broker : brokers_.all()) {
    const protocol::BrokerAddress address = brokers_.address(broker);
    addresses.push_back(fmt::format("{}:{}", address.host, address.port));
  }
  return fmt::format("{}", fmt::join(addresses, ","));
}

const std::set<std::string>& Cluster::unsupported_requests() const {
  return parts_->router.unsupported_requests();
}

void Cluster::add_hook(std::unique_ptr<FaultHook> hook) { parts_->router.add_hook(std::move(hook)); }

void Cluster::create_topic(const ClusterOptions::Topic& topic) {
  if (parts_->logs.find(topic.name) == nullptr)
    parts_->logs.create(topic.name, topic.partitions, TopicConfig{topic.settings});
}

std::int32_t Cluster::delete_topic(const std::string& name) {
  const LogTopic* topic = parts_->logs.find(name);
  if (topic == nullptr) return 0;
  const std::int32_t partitions = topic->partition_count();
  parts_->logs.remove(*topic);
  return partitions;
}

void Cluster::grow(const std::string& topic, std::int32_t partitions) {
  LogTopic* found = parts_->logs.find(topic);
  if (found != nullptr) parts_->logs.grow(*found, partitions);
}

bool Cluster::rebalance_groups() { return parts_->groups.rebalance_all(); }

bool Cluster::stop_broker(BrokerId broker, bool failover) {
  const bool was_up = brokers_.is_up(broker);
  listener(broker).close();
  brokers_.begin_outage(broker, failover);
  move_leaders();
  return was_up;
}

void Cluster::start_broker(BrokerId broker) {
  brokers_.end_outage(broker);
  if (!brokers_.is_up(broker)) return;
  listener(broker).open();
  move_leaders();
}

void Cluster::move_leaders() {
  parts_->logs.move_leaders();
  parts_->groups.move_coordinators();
  parts_->transactions.move_coordinator();
}

}  // namespace tarry::sim
