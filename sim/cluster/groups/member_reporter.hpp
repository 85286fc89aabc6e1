#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "sim/cluster/brokers.hpp"

namespace tarry::sim {

/// Tells the observers what happens to one group's members, as far as the members themselves are told. A
/// process that has died meanwhile is told nothing.
class MemberReporter {
 public:
  MemberReporter(const Brokers& brokers, std::string group) : brokers_{&brokers}, group_{std::move(group)} {}

  /// `is_new` says that the client has no member id. So it is after its own session timer has expired.
  void joining(const ClientInfo& client, bool is_new, const PartitionsByTopic& keeps) {
    if (is_new) {
      if (states_[client.process] == State::assigned) expel(client);
      states_[client.process] = State::not_yet_assigned;
    }
    if (client.process->alive) {
      brokers_->obstacles().joining(*client.process, group_, keeps);
    } else {
      with_stale_join_.insert(client.instance());
    }
  }

  void assigned(const ClientInfo& client, const PartitionsByTopic& partitions) {
    if (!client.process->alive) return;
    states_[client.process] = State::assigned;
    with_stale_join_.erase(client.instance());
    brokers_->observer().assigned(client, group_, partitions);
  }

  /// For the answer to any request of a member.
  void answered(const ClientInfo& client, Error error) {
    if (error == Error::fenced_instance_id) {
      // A static member can be fenced before it has had any assignment.
      if (states_[client.process] == State::expelled) return;
      if (client.process->alive && with_stale_join_.contains(client.instance()))
        brokers_->obstacles().fenced_by_stale_join(*client.process);
      expel(client);
    } else if (error == Error::unknown_member_id || error == Error::illegal_generation ||
               error == Error::fenced_member_epoch) {
      if (states_[client.process] == State::assigned) expel(client);
    }
  }

  void heartbeat_answered(const ClientInfo& client, Error error) {
    if (error == Error::rebalance_in_progress && client.process->alive)
      brokers_->obstacles().rebalance_announced(*client.process, group_);
    answered(client, error);
  }

 private:
  /// Of a process's latest membership. A join with no member id begins another, which can be fenced in turn.
  enum class State : std::uint8_t { not_yet_assigned, assigned, expelled };

  void expel(const ClientInfo& client) {
    states_[client.process] = State::expelled;
    if (client.process->alive) brokers_->observer().expelled(client, group_);
  }

  const Brokers* brokers_;
  std::string group_;
  /// Never iterate over this map: its order differs from run to run.
  std::map<const Process*, State> states_;
  /// The instances for which a dead process has asked to join, since their last assignment.
  std::set<int> with_stale_join_;
};

}  // namespace tarry::sim
