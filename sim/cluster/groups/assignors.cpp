#include "sim/cluster/groups/assignors.hpp"

#include <algorithm>
#include <utility>

namespace tarry::sim {

TargetAssignment assign_uniform(const Subscriptions& subscriptions, const TargetAssignment& previous) {
  TargetAssignment target;
  std::map<PartitionById, std::string> owners;
  for (const auto& [member, partitions] : previous) {
    for (const PartitionById& partition : partitions) {
      const auto topic = subscriptions.find(partition.first);
      if (topic == subscriptions.end() || !topic->second.members.contains(member)) continue;
      owners[partition] = member;
      target[member].insert(partition);
    }
  }

  const auto load_of = [&](const std::string& member) { return target[member].size(); };
  // The first pass only gives out the partitions that have no owner, since that may be enough.
  for (bool first_pass = true, goes_on = true; std::exchange(goes_on, first_pass); first_pass = false) {
    for (const auto& [id, topic] : subscriptions) {
      for (PartitionById partition{id, topic.partitions - 1}; partition.second >= 0; --partition.second) {
        const std::string& least_loaded = *std::ranges::min_element(topic.members, {}, load_of);
        std::string& owner = owners[partition];
        if (!owner.empty() && (first_pass || load_of(owner) < load_of(least_loaded) + 2)) continue;
        if (!owner.empty()) target[owner].erase(partition);
        target[owner = least_loaded].insert(partition);
        goes_on = true;
      }
    }
  }
  return target;
}

TargetAssignment assign_range(const Subscriptions& subscriptions) {
  TargetAssignment target;
  for (const auto& [id, topic] : subscriptions) {
    auto members_left = static_cast<std::int32_t>(topic.members.size());
    for (std::int32_t next = 0; const std::string& member : topic.members) {
      const std::int32_t end = next + ((topic.partitions - next + members_left - 1) / members_left);
      for (--members_left; next < end; ++next) target[member].insert({id, next});
    }
  }
  return target;
}

}  // namespace tarry::sim
