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
///
/// An open transaction hides the checkpoints that it is about to commit, and librdkafka then answers for
/// none. So if the query for all partitions fails, each is tried alone, and the reply leaves out the hidden
/// ones.
class AssignmentReader {
 public:
  struct Request {
    std::vector<PartitionId> partitions;
    std::optional<TopicTag> source;  ///< What the consumer takes the source for.
    SteadyTime not_before{};
  };
  struct Assignment {
    core::PartitionsAssigned assigned;
    std::optional<TopicTag>
        source;  ///< What the source is. The brokers are asked only if a commit disagrees.
  };
  using Reply = std::variant<Assignment, QueryError>;

  /// Both clients must outlive the job. They differ only if the target is in a second cluster.
  AssignmentReader(Route route, rd_kafka_t& consumer, rd_kafka_t& target_client)
      : route_{std::move(route)}, consumer_{&consumer}, target_client_{&target_client} {}

  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  /// A request whose partitions are being read one at a time, with one query in each step.
  struct Reading {
    Request request;
    std::size_t tried = 0;
    Checkpoints checkpoints{};
  };

  /// Returns nothing while there are partitions left to try.
  std::optional<Assignment> continue_reading(Reading& reading);
  [[nodiscard]] Checkpoints read(std::span<const PartitionId> partitions, Duration timeout) const;
  [[nodiscard]] Assignment complete(Checkpoints checkpoints, std::optional<TopicTag> source) const;
  /// Returns the source's tag.
  std::optional<TopicTag> drop_offsets_of_deleted_topic(Checkpoints& checkpoints,
                                                        std::optional<TopicTag> source) const;
  void complete_schedule_checkpoints(Checkpoints& checkpoints, std::optional<TopicTag> source) const;

  static constexpr Duration shortest_timeout = std::chrono::milliseconds{250};

  Route route_;
  rd_kafka_t* consumer_;
  rd_kafka_t* target_client_;
  std::optional<Reading> reading_;
  /// For one partition. It grows while none can be read, since the link may just be slow.
  Duration timeout_ = shortest_timeout;
};

}  // namespace tarry::kafka
