#pragma once

#include <map>
#include <memory>
#include <string>

#include "sim/cluster/groups/group_offsets.hpp"
#include "sim/cluster/groups/member_reporter.hpp"
#include "sim/protocol/messages/classic_group.hpp"
#include "sim/protocol/messages/consumer_group.hpp"
#include "sim/runtime/alarm.hpp"

namespace tarry::sim {

/// All that the cluster keeps under one group's name. It is made when the name is first used, and never goes
/// away.
struct Group {
  Group(Brokers& brokers, const std::string& name) : coordinator{brokers, name}, reporter{brokers, name} {}

  /// Null if the group is of the other protocol, or does not exist.
  template <typename Protocol>
  [[nodiscard]] Protocol* as() const {
    return dynamic_cast<Protocol*>(members.get());
  }

  /// Call this after anything that may have brought a deadline forward.
  void watch_deadlines() {
    if (members) alarm.ring_by(members->next_deadline());
  }

  Coordinator coordinator;
  MemberReporter reporter;
  std::unique_ptr<Membership> members;  ///< Null while the group does not exist.
  GroupOffsets offsets;
  Alarm alarm{[this] {
    if (members) members->expire();
    watch_deadlines();
  }};
};

/// The owner of the consumer groups and their offsets. groups.cpp answers the members' requests,
/// group_commits.cpp those about offsets, and group_admin.hpp those of admin clients.
class Groups {
 public:
  Groups(Brokers& brokers, Logs& logs);

  Group& group(const std::string& name);
  [[nodiscard]] const std::map<std::string, Group>& all() const { return groups_; }
  /// Call this after a broker has stopped or started.
  void move_coordinators();
  /// See `Cluster::rebalance_groups`.
  bool rebalance_all();

  /// These two block until the group has the answer.
  protocol::JoinGroup::Response join(const Caller& caller, const protocol::JoinGroup& request);
  protocol::SyncGroup::Response sync(const Caller& caller, const protocol::SyncGroup& request);
  protocol::Heartbeat::Response heartbeat(const Caller& caller, const protocol::Heartbeat& request);
  protocol::LeaveGroup::Response leave(const Caller& caller, const protocol::LeaveGroup& request);
  protocol::ConsumerGroupHeartbeat::Response consumer_heartbeat(
      const Caller& caller, const protocol::ConsumerGroupHeartbeat& request);

  protocol::OffsetCommit::Response commit_offsets(const Caller& caller,
                                                  const protocol::OffsetCommit& request);
  protocol::OffsetFetch::Response fetch_offsets(const Caller& caller, const protocol::OffsetFetch& request);

  // For the transaction coordinator.

  /// `transaction_error` is what that coordinator has against the request, if anything.
  protocol::TxnOffsetCommit::Response add_to_transaction(const Caller& caller,
                                                         const protocol::TxnOffsetCommit& request,
                                                         Error transaction_error);
  void on_commit_decided(const std::string& name, std::int64_t producer);
  /// Ends the producer's transaction in a group. Returns false if it has to wait for a coordinator.
  bool write_marker(const std::string& name, std::int64_t producer, bool commit);

 private:
  /// What the two kinds of commit have in common.
  struct Commit {
    const Caller* caller;
    const protocol::Committer* committer;
    bool in_transaction;
    Error error;  ///< For all its partitions.
    std::function<void(const TopicPartition&, GroupOffsets::Offset)> store;
  };

  /// The group, in that protocol. An empty group changes its protocol. Null if its members use the other.
  template <typename Protocol>
  Protocol* convert(Group& group, auto&... arguments);
  /// The error for a request of the group that arrives at the caller's broker.
  static Error check_coordinator(const Caller& caller, const Group& group);
  /// Makes a group for a commit that needs no membership. Any other commit to an unknown group gets an error.
  static Error create_for_commit(Group& group, const Commit& commit);
  std::string new_member_id(const std::string& prefix);
  template <protocol::Version FirstVersionWithEpoch>
  protocol::ByTopic<protocol::PartitionError> apply(
      Group& group, Commit commit,
      const protocol::ByTopic<protocol::OffsetToCommit<FirstVersionWithEpoch>>& topics);
  void report(const std::string& name, const TopicPartition& partition,
              const GroupOffsets::Offset& offset) const;

  Brokers* brokers_;
  Logs* logs_;
  std::map<std::string, Group> groups_;
  Random member_ids_;
};

}  // namespace tarry::sim
