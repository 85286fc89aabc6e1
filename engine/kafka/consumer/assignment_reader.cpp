#include "engine/kafka/consumer/assignment_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/target.hpp"
#include "engine/core/group/store_partitions.hpp"
#include "engine/kafka/topic_id.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration AssignmentReader::step(os::WorkerQueues<Request, Reply>& queues) {
  for (Request& request : queues.take_requests()) reading_ = {std::move(request)};
  if (!reading_) return std::chrono::hours{1};
  if (const Duration wait = reading_->request.not_before - os::read_clocks().steady; wait > Duration::zero())
    return wait;
  try {
    std::optional<Assignment> assignment = continue_reading(*reading_);
    if (!assignment) return Duration::zero();
    timeout_ = shortest_timeout;
    queues.add_reply(std::move(*assignment));
  } catch (const QueryError& error) {
    timeout_ = std::min<Duration>(2 * timeout_, query_timeout);
    queues.add_reply(error);
  }
  reading_.reset();
  return Duration::zero();
}

std::optional<AssignmentReader::Assignment> AssignmentReader::continue_reading(Reading& reading) {
  const std::span<const PartitionId> all = reading.request.partitions;
  const bool is_first_query = reading.tried++ == 0;
  const bool is_last_query = reading.tried > all.size() || all.size() == 1;
  try {
    reading.checkpoints.merge(is_first_query ? read(all, std::min<Duration>(4 * timeout_, query_timeout))
                                             : read(all.subspan(reading.tried - 2, 1), timeout_));
  } catch (const QueryError& error) {
    if (is_last_query && reading.checkpoints.empty()) {
      throw QueryError{fmt::format("{}. The coordinator does not answer, or an open transaction hides them",
                                   error.what())};
    }
  }
  if (!is_last_query && reading.checkpoints.size() < all.size()) return std::nullopt;

  std::vector<int> hidden;
  for (const PartitionId id : all) {
    if (!reading.checkpoints.contains(id)) hidden.push_back(static_cast<int>(id));
  }
  if (!hidden.empty()) {
    log::warn("{}: cannot take partitions {} yet: an open transaction hides their committed offsets",
              route_.name, fmt::join(hidden, ", "));
  }
  return complete(std::move(reading.checkpoints), reading.request.source);
}

Checkpoints AssignmentReader::read(std::span<const PartitionId> partitions, Duration timeout) const {
  Checkpoints checkpoints;
  const PartitionList list = list_of(route_.from, partitions);
  for (std::size_t index = 0; auto& checkpoint : read_commits(*consumer_, *list, timeout))
    checkpoints[PartitionId{elements(*list)[index++].partition}] = std::move(checkpoint);
  return checkpoints;
}

AssignmentReader::Assignment AssignmentReader::complete(Checkpoints checkpoints,
                                                        std::optional<TopicTag> source) const {
  source = drop_offsets_of_deleted_topic(checkpoints, source);
  if (route_.schedule != Schedule::none) complete_schedule_checkpoints(checkpoints, source);
  // The producer does not ask, because its connections may be stuck behind sends that get no answer.
  const std::int32_t target_partitions =
      pins_target_partitions(route_) ? count_partitions(*target_client_, target_topic(route_)) : 0;
  return {{std::move(checkpoints), target_partitions}, source};
}

// Kafka deletes a topic's offsets with it, but an owner that has not noticed commits them again.
std::optional<TopicTag> AssignmentReader::drop_offsets_of_deleted_topic(
    Checkpoints& checkpoints, std::optional<TopicTag> source) const {
  const auto disagrees = [&](const Checkpoints::value_type& entry) {
    return entry.second && entry.second->source && entry.second->source != source;
  };
  if (std::ranges::none_of(checkpoints, disagrees)) return source;
  source = read_topic_tag(*consumer_, route_.from);
  for (auto& entry : checkpoints) {
    if (!source || !disagrees(entry)) continue;
    log::error(
        "{}: the offset of partition {} belongs to another topic named {}, so the partition is read from its "
        "start",
        route_.name, static_cast<int>(entry.first), route_.from);
    // The schedules that came from the deleted topic are still owed.
    entry.second =
        Checkpoint{.offset = {}, .store_partition = entry.second.value_or(Checkpoint{}).store_partition};
  }
  return source;
}

void AssignmentReader::complete_schedule_checkpoints(Checkpoints& checkpoints,
                                                     std::optional<TopicTag> source) const {
  const std::int32_t store_partitions = count_partitions(*consumer_, route_.store);
  const auto read_first_partition = [&] {
    Checkpoints first = read(std::array{PartitionId{0}}, query_timeout);
    drop_offsets_of_deleted_topic(first, source);
    return first.begin()->second.value_or(Checkpoint{});
  };
  if (const auto missing =
          core::assign_store_partitions(checkpoints, store_partitions, read_first_partition)) {
    throw QueryError{fmt::format(
        "cannot take partition {}: its schedules are in partition {} of {}, which has only {}",
        static_cast<int>(missing->partition), missing->store_partition, route_.store, store_partitions)};
  }
}

}  // namespace tarry::kafka
