#pragma once

#include <string>
#include <variant>
#include <vector>

#include "engine/core/route/events.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// A job for an os::Worker. It reads what a route must know before it takes new partitions: their
/// checkpoints, and the partition counts of its target or its store.
///
/// The queries use the route's consumer, and may wait behind its long polls. They have a thread of their own
/// so that the partitions that the route already has stay on time.
class AssignmentReader {
 public:
  struct Request {
    std::vector<PartitionId> partitions;
    std::optional<TopicTag> source;  ///< What the consumer takes the source for.
  };
  struct Assignment {
    core::PartitionsAssigned assigned;
    std::optional<TopicTag>
        source;  ///< What the source is. The brokers are asked only if a commit disagrees.
  };
  using Reply = std::variant<Assignment, QueryError>;

  /// `consumer` must outlive the job.
  AssignmentReader(Route route, rd_kafka_t& consumer) : route_{std::move(route)}, consumer_{&consumer} {}

  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  [[nodiscard]] core::PartitionsAssigned read(const std::vector<PartitionId>& partitions) const;
  [[nodiscard]] Assignment without_checkpoints_of_deleted_topic(Assignment assignment) const;
  void complete_schedule_checkpoints(Checkpoints& checkpoints) const;

  Route route_;
  rd_kafka_t* consumer_;
};

}  // namespace tarry::kafka
