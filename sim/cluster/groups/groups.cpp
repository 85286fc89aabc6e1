#include "sim/cluster/groups/groups.hpp"

#include <fmt/core.h>

#include "sim/cluster/groups/classic_group.hpp"
#include "sim/cluster/groups/consumer_group.hpp"

namespace tarry::sim {
namespace {

using protocol::ConsumerGroupHeartbeat;
using protocol::JoinGroup;
using protocol::LeaveGroup;
using protocol::SyncGroup;

/// Kafka's `group.max.session.timeout.ms`.
constexpr std::chrono::minutes max_session_timeout{30};
/// For a group with no offsets. Kafka looks for those this often.
constexpr std::chrono::minutes empty_group_retention{10};

PartitionsByTopic by_name(const protocol::ByTopic<std::int32_t>& topics) {
  PartitionsByTopic partitions;
  for (const auto& topic : topics) partitions[topic.name] = topic.partitions;
  return partitions;
}

}  // namespace

Groups::Groups(Brokers& brokers, Logs& logs)
    : brokers_{&brokers}, logs_{&logs}, member_ids_{Simulation::current().random("member ids")} {
  for (const std::string& name : brokers.options().groups) group(name);
}

Group& Groups::group(const std::string& name) {
  Group& found = groups_.try_emplace(name, *brokers_, name).first->second;
  if (!found.members) return found;
  found.offsets.remove_outdated(*logs_, *found.members);
  const bool is_unused = found.offsets.is_empty() && found.members->next_deadline() == never &&
                         after(found.members->empty_since(), empty_group_retention) <= Brokers::now();
  if (is_unused) found.members.reset();
  return found;
}

void Groups::move_coordinators() {
  for (auto& [name, group] : groups_) {
    if (group.coordinator.update() && group.members)
      group.members->move_coordinator(group.coordinator.loaded_at());
    group.watch_deadlines();
  }
}

bool Groups::rebalance_all() {
  bool has_begun = false;
  for (auto& [name, group] : groups_) {
    if (group.members && group.coordinator.loaded_at() <= Brokers::now() && group.members->rebalance())
      has_begun = true;
    group.watch_deadlines();
  }
  return has_begun;
}

template <typename Protocol>
Protocol* Groups::convert(Group& group, auto&... arguments) {
  if (group.as<Protocol>() == nullptr && (!group.members || group.members->is_empty()))
    group.members = std::make_unique<Protocol>(arguments...);
  return group.as<Protocol>();
}

Error Groups::check_coordinator(const Caller& caller, const Group& group) {
  return group.coordinator.key().empty() ? Error::invalid_group_id : group.coordinator.check(caller.broker);
}

std::string Groups::new_member_id(const std::string& prefix) {
  constexpr std::size_t longest_prefix = 1000;
  return fmt::format("{}-{:016x}", prefix.substr(0, longest_prefix), member_ids_.next());
}

JoinGroup::Response Groups::join(const Caller& caller, const JoinGroup& request) {
  Group& found = group(request.group);
  if (const Error error = check_coordinator(caller, found); error != Error::none)
    return {error, request.member};
  if (request.session_timeout < brokers_->options().min_session_timeout ||
      request.session_timeout > max_session_timeout)
    return {Error::invalid_session_timeout, request.member};
  if (!found.members && !request.member.empty()) return {Error::unknown_member_id, request.member};
  auto* classic = convert<ClassicGroup>(found);
  if (classic == nullptr || request.protocols.empty())
    return {Error::inconsistent_group_protocol, request.member};

  const auto subscription =
      protocol::decode_embedded<protocol::Subscription>(request.protocols.front().metadata);
  brokers_->observer().asked_for_session(caller.client, request.session_timeout);
  found.reporter.joining(caller.client, request.member.empty(), by_name(subscription.owned));
  auto promise =
      classic->join(caller, request, new_member_id(request.instance.value_or(caller.client.client_id)));
  found.watch_deadlines();
  JoinGroup::Response response = promise.get();
  found.reporter.answered(caller.client, response.error);
  return response;
}

SyncGroup::Response Groups::sync(const Caller& caller, const SyncGroup& request) {
  Group& found = group(request.group);
  const Error error = check_coordinator(caller, found);
  if (error != Error::none)
    return {error == Error::coordinator_load_in_progress ? Error::rebalance_in_progress : error};
  auto* classic = found.as<ClassicGroup>();
  auto promise = classic != nullptr ? classic->sync(request) : SyncGroup::Response{Error::unknown_member_id};
  found.watch_deadlines();
  SyncGroup::Response response = promise.get();
  found.reporter.answered(caller.client, response.error);
  if (response.error == Error::none)
    found.reporter.assigned(
        caller.client,
        by_name(protocol::decode_embedded<protocol::MemberAssignment>(response.assignment).topics));
  return response;
}

protocol::Heartbeat::Response Groups::heartbeat(const Caller& caller, const protocol::Heartbeat& request) {
  Group& found = group(request.group);
  Error error = check_coordinator(caller, found);
  // A member need not worry while its group is loading, since its session has yet to start.
  if (error != Error::none) return {error == Error::coordinator_load_in_progress ? Error::none : error};
  auto* classic = found.as<ClassicGroup>();
  error = classic != nullptr ? classic->heartbeat(request) : Error::unknown_member_id;
  found.reporter.heartbeat_answered(caller.client, error);
  return {error};
}

LeaveGroup::Response Groups::leave(const Caller& caller, const LeaveGroup& request) {
  Group& found = group(request.group);
  LeaveGroup::Response response{check_coordinator(caller, found)};
  if (response.error != Error::none) return response;
  auto* classic = found.as<ClassicGroup>();
  for (const LeaveGroup::Member& member : request.members)
    response.members.push_back(
        {member, classic != nullptr ? classic->leave(member) : Error::unknown_member_id});
  found.watch_deadlines();
  if (caller.version < LeaveGroup::first_batched_version) response.error = response.members.front().error;
  return response;
}

ConsumerGroupHeartbeat::Response Groups::consumer_heartbeat(const Caller& caller,
                                                            const ConsumerGroupHeartbeat& request) {
  if (const Error error = ConsumerGroup::validate(caller, request); error != Error::none) return {error};
  Group& found = group(request.group);
  if (const Error error = check_coordinator(caller, found); error != Error::none) return {error};
  const bool is_joining = request.epoch == ConsumerGroupHeartbeat::joining;
  auto* consumers = is_joining ? convert<ConsumerGroup>(found, *logs_) : found.as<ConsumerGroup>();
  if (consumers == nullptr) return {Error::group_id_not_found};

  if (is_joining) found.reporter.joining(caller.client, /*is_new=*/true, {});
  auto [response, assignment] = consumers->heartbeat(
      caller, request, request.member.empty() ? new_member_id("member") : request.member);
  found.watch_deadlines();
  found.reporter.answered(caller.client, response.error);
  if (assignment) {
    PartitionsByTopic partitions;
    for (const auto& [id, partition] : *assignment) {
      if (const LogTopic* topic = logs_->find(id)) partitions[topic->name].push_back(partition);
    }
    found.reporter.assigned(caller.client, partitions);
  }
  return std::move(response);
}

}  // namespace tarry::sim
