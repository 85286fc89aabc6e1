#include "sim/cluster/brokers.hpp"

#include <algorithm>
#include <utility>

namespace tarry::sim {

Brokers::Brokers(ClusterOptions options, BrokerObserver& observer, ObstacleObserver& obstacles)
    : options_{std::move(options)},
      observer_{&observer},
      obstacles_{&obstacles},
      states_(options_.ports.size()) {
  for (std::int32_t id = 1; id <= std::ssize(states_); ++id) all_.push_back(BrokerId{id});
  up_ = all_;
}

protocol::BrokerAddress Brokers::address(BrokerId broker) const {
  return {broker, "127.0.0.1", static_cast<std::int32_t>(port(broker))};
}

BrokerId Brokers::place(std::string_view name, std::int32_t index) const {
  const std::uint64_t first =
      Simulation::current().random("leader of " + std::string{name}).below(all_.size());
  return all_[(first + static_cast<std::uint64_t>(index)) % all_.size()];
}

BrokerId Brokers::successor_of(BrokerId broker) {
  if (!states_.at(index_of(broker)).fails_over || up_.empty()) return broker;
  return up_[failovers_++ % up_.size()];
}

void Brokers::begin_outage(BrokerId broker, bool failover) {
  State& state = states_.at(index_of(broker));
  ++state.outages;
  state.fails_over = state.fails_over || failover;
  list_brokers_that_are_up();
}

void Brokers::end_outage(BrokerId broker) {
  State& state = states_.at(index_of(broker));
  if (--state.outages == 0) state.fails_over = false;
  list_brokers_that_are_up();
}

void Brokers::list_brokers_that_are_up() {
  up_.clear();
  std::ranges::copy_if(all_, std::back_inserter(up_), [this](BrokerId broker) { return is_up(broker); });
}

}  // namespace tarry::sim
