#include "engine/kafka/store/end_offset_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

EndOffsetReader::EndOffsetReader(const WorkerSettings& settings, std::string topic)
    : route_name_{settings.route.name},
      topic_{std::move(topic)},
      client_{make_client(RD_KAFKA_CONSUMER,
                          offset_query_conf(settings.route, settings.properties, "read_uncommitted"))},
      probe_{Probe{client_.get(), topic_}, [] {}} {
  await_brokers(*client_, topic_);
}

std::int32_t EndOffsetReader::find_leaders() {
  discard_events(*client_);
  const SteadyTime start = os::read_clocks().steady;
  leaders_ = read_leaders(*client_, topic_);
  // The other partitions wait for this long when a leader fails, so it is kept to a few round trips.
  timeout_ = std::clamp<Duration>(8 * (os::read_clocks().steady - start), std::chrono::milliseconds{250},
                                  query_timeout);
  return static_cast<std::int32_t>(leaders_.size());
}

std::map<PartitionId, Offset> EndOffsetReader::read(std::span<const PartitionId> partitions) {
  for (const auto& [leader, has_answered] : probe_.take_replies()) {
    probed_leaders_.erase(leader);
    if (has_answered) failing_leaders_.erase(leader);
  }
  ByLeader by_leader;
  std::set<PartitionId> leaderless;
  for (const PartitionId id : partitions) {
    const auto index = static_cast<std::size_t>(id);
    if (index >= leaders_.size() || leaders_[index] < 0) {
      leaderless.insert(id);
    } else {
      by_leader[leaders_[index]].push_back(id);
    }
  }
  std::vector<PartitionId> reachable;
  for (const auto& [leader, led] : by_leader) {
    // A broker that has just come back may not be connected yet.
    if (std::ranges::all_of(led, [this](PartitionId id) { return leaderless_.contains(id); }))
      failing_leaders_.insert(leader);
    if (!failing_leaders_.contains(leader)) reachable.insert(reachable.end(), led.begin(), led.end());
  }
  leaderless_ = std::move(leaderless);

  std::map<PartitionId, Offset> ends;
  const bool all_answered = reachable.empty() || try_read(reachable, ends);
  for (const auto& [leader, led] : by_leader) {
    if (!all_answered && !failing_leaders_.contains(leader) && !try_read(led, ends))
      failing_leaders_.insert(leader);
    if (failing_leaders_.contains(leader) && probed_leaders_.insert(leader).second)
      probe_.submit({leader, led});
  }

  std::vector<int> missing;
  for (const PartitionId id : partitions) {
    if (!ends.contains(id)) missing.push_back(static_cast<int>(id));
  }
  if (!missing.empty()) {
    log::warn("{}: no leader answers for partitions {} of {}, so the schedules that depend on them wait",
              route_name_, fmt::join(missing, ", "), topic_);
  }
  return ends;
}

bool EndOffsetReader::try_read(std::span<const PartitionId> partitions, std::map<PartitionId, Offset>& ends) {
  try {
    ends.merge(read_offsets_at(*client_, *list_of(topic_, partitions), RD_KAFKA_OFFSET_END, timeout_));
    return true;
  } catch (const QueryError&) {
    return false;
  }
}

Duration EndOffsetReader::Probe::step(os::WorkerQueues<Request, Reply>& queues) const {
  for (const auto& [leader, partitions] : queues.take_requests()) {
    try {
      read_end_offsets(*client, *list_of(topic, partitions));
      queues.add_reply({leader, true});
    } catch (const QueryError&) {
      queues.add_reply({leader, false});
    }
  }
  return until_woken;
}

}  // namespace tarry::kafka
