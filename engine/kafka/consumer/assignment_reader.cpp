#include "engine/kafka/consumer/assignment_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/target.hpp"
#include "engine/core/group/store_partitions.hpp"
#include "engine/kafka/topic_id.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration AssignmentReader::step(os::WorkerQueues<Request, Reply>& queues) {
  for (const auto& [partitions, source] : queues.take_requests()) {
    try {
      queues.add_reply(without_checkpoints_of_deleted_topic({read(partitions), source}));
    } catch (const QueryError& error) {
      queues.add_reply(error);
    }
  }
  return std::chrono::hours{1};
}

core::PartitionsAssigned AssignmentReader::read(const std::vector<PartitionId>& partitions) const {
  core::PartitionsAssigned assigned;
  // The consumer asks, because the producer's connections may be stuck behind sends that get no answer.
  if (pins_target_partitions(route_)) assigned.target_partitions = count_partitions(*consumer_, route_.to);
  const PartitionList list = list_of(route_.from, partitions);
  for (std::size_t index = 0; auto& checkpoint : read_commits(*consumer_, *list)) {
    assigned.checkpoints[PartitionId{elements(*list)[index++].partition}] = std::move(checkpoint);
  }
  if (route_.schedule != Schedule::none) complete_schedule_checkpoints(assigned.checkpoints);
  return assigned;
}

// Kafka deletes a topic's offsets with it, but an owner that has not noticed commits them again.
AssignmentReader::Assignment AssignmentReader::without_checkpoints_of_deleted_topic(
    Assignment assignment) const {
  const auto disagrees = [&](const Checkpoints::value_type& entry) {
    return entry.second && entry.second->source && entry.second->source != assignment.source;
  };
  if (std::ranges::none_of(assignment.assigned.checkpoints, disagrees)) return assignment;
  assignment.source = read_topic_tag(*consumer_, route_.from);
  for (auto& entry : assignment.assigned.checkpoints) {
    if (!assignment.source || !disagrees(entry)) continue;
    log::error(
        "{}: the offset of partition {} belongs to another topic named {}, so the partition is read from its "
        "start",
        route_.name, static_cast<int>(entry.first), route_.from);
    entry.second.reset();
  }
  return assignment;
}

void AssignmentReader::complete_schedule_checkpoints(Checkpoints& checkpoints) const {
  const std::int32_t store_partitions = count_partitions(*consumer_, route_.store);
  const auto read_first_partition = [this] {
    return read_commits(*consumer_, *list_of(route_.from, std::array{PartitionId{0}}))
        .front()
        .value_or(Checkpoint{});
  };
  if (const auto missing =
          core::assign_store_partitions(checkpoints, store_partitions, read_first_partition)) {
    throw QueryError{fmt::format(
        "cannot take partition {}: its schedules are in partition {} of {}, which has only {}",
        static_cast<int>(missing->partition), missing->store_partition, route_.store, store_partitions)};
  }
}

}  // namespace tarry::kafka
