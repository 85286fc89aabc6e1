#pragma once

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
    if (is_new) expel(client);
    if (client.process->alive) brokers_->obstacles().joining(*client.process, group_, keeps);
  }

  void assigned(const ClientInfo& client, const PartitionsByTopic& partitions) {
    if (!client.process->alive) return;
    members_.insert(client.process);
    brokers_->observer().assigned(client, group_, partitions);
  }

  /// For the answer to any request of a member.
  void answered(const ClientInfo& client, Error error) {
    if (error == Error::unknown_member_id || error == Error::illegal_generation ||
        error == Error::fenced_instance_id || error == Error::fenced_member_epoch) {
      expel(client);
    }
  }

  /// For JoinGroup and SyncGroup. A static member can be fenced in them before it has had any assignment.
  void join_answered(const ClientInfo& client, Error error) {
    if (error == Error::fenced_instance_id) members_.insert(client.process);
    answered(client, error);
  }

  void heartbeat_answered(const ClientInfo& client, Error error) {
    if (error == Error::rebalance_in_progress && client.process->alive)
      brokers_->obstacles().rebalance_announced(*client.process, group_);
    answered(client, error);
  }

 private:
  void expel(const ClientInfo& client) {
    if (members_.erase(client.process) > 0 && client.process->alive)
      brokers_->observer().expelled(client, group_);
  }

  const Brokers* brokers_;
  std::string group_;
  /// Those that have an assignment. Never iterate over this set: its order differs from run to run.
  std::set<const Process*> members_;
};

}  // namespace tarry::sim
