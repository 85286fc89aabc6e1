#include "sim/cluster/groups/group_admin.hpp"

#include <absl/strings/match.h>

#include <algorithm>

#include "sim/cluster/groups/classic_group.hpp"
#include "sim/cluster/groups/consumer_group.hpp"

namespace tarry::sim {
namespace {

bool passes(const std::vector<std::string>& filter, const std::string& value) {
  return filter.empty() || std::ranges::any_of(filter, [&](const std::string& each) {
           return absl::EqualsIgnoreCase(each, value);
         });
}

Error delete_group(Group& group, BrokerId broker) {
  if (const Error error = group.coordinator.check(broker); error != Error::none) return error;
  if (!group.members) return Error::group_id_not_found;
  if (!group.members->is_empty()) return Error::non_empty_group;
  group.members.reset();
  group.offsets = {};
  return Error::none;
}

}  // namespace

protocol::ListGroups::Response list_groups(Groups& groups, const Caller& caller,
                                           const protocol::ListGroups& request) {
  protocol::ListGroups::Response response;
  for (const auto& [name, group] : groups.all()) {
    const Error error = group.coordinator.check(caller.broker);
    if (error == Error::coordinator_load_in_progress) return {error};
    const Membership* members = group.members.get();
    if (error == Error::none && members != nullptr && passes(request.states, members->state()) &&
        passes(request.types, members->type()))
      response.groups.push_back({name, members->protocol_type(), members->state(), members->type()});
  }
  return response;
}

protocol::DescribeGroups::Response describe_groups(Groups& groups, const Caller& caller,
                                                   const protocol::DescribeGroups& request) {
  constexpr protocol::Version first_version_with_not_found = 6;
  protocol::DescribeGroups::Response response;
  for (const std::string& name : request.groups) {
    const Group& group = groups.group(name);
    if (const Error error = group.coordinator.check(caller.broker); error != Error::none) {
      response.groups.push_back({name, error});
    } else if (const auto* classic = group.as<ClassicGroup>()) {
      response.groups.push_back(classic->describe(name));
    } else {
      response.groups.push_back(
          {name, caller.version >= first_version_with_not_found ? Error::group_id_not_found : Error::none,
           "Dead"});
    }
  }
  return response;
}

protocol::ConsumerGroupDescribe::Response describe_consumer_groups(
    Groups& groups, const Caller& caller, const protocol::ConsumerGroupDescribe& request) {
  protocol::ConsumerGroupDescribe::Response response;
  for (const std::string& name : request.groups) {
    const Group& group = groups.group(name);
    const auto* consumers = group.as<ConsumerGroup>();
    Error error = group.coordinator.check(caller.broker);
    if (error == Error::none && consumers == nullptr) error = Error::group_id_not_found;
    response.groups.push_back(error == Error::none ? consumers->describe(name)
                                                   : protocol::ConsumerGroupDescribe::Group{name, error});
  }
  return response;
}

protocol::DeleteGroups::Response delete_groups(Groups& groups, const Caller& caller,
                                               const protocol::DeleteGroups& request) {
  protocol::DeleteGroups::Response response;
  for (const std::string& name : request.groups)
    response.groups.push_back({name, delete_group(groups.group(name), caller.broker)});
  return response;
}

}  // namespace tarry::sim
