#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/base/types.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/store/worker_settings.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Reads the end offsets of those partitions of a topic whose leaders answer. They include the records of
/// open transactions.
///
/// librdkafka waits for all the leaders in a query, and answers for none if one fails. So a leader that has
/// failed is left out, and a thread of its own finds out when it is back.
class EndOffsetReader {
 public:
  /// Waits up to a second for a connection.
  EndOffsetReader(const WorkerSettings& settings, std::string topic);

  /// Asks who leads each partition, and returns how many there are. Throws QueryError.
  std::int32_t find_leaders();
  /// Call `find_leaders` first. Each partition that is left out is logged.
  std::map<PartitionId, Offset> read(std::span<const PartitionId> partitions);

 private:
  using ByLeader = std::map<std::int32_t, std::vector<PartitionId>>;

  /// A job for an os::Worker. It asks one leader for its end offsets, and says whether it answered.
  struct Probe {
    using Request = std::pair<std::int32_t, std::vector<PartitionId>>;
    using Reply = std::pair<std::int32_t, bool>;
    rd_kafka_t* client;
    std::string topic;
    Duration step(os::WorkerQueues<Request, Reply>& queues) const;
  };

  /// Returns false if the query fails.
  bool try_read(std::span<const PartitionId> partitions, std::map<PartitionId, Offset>& ends);

  std::string route_name_;
  std::string topic_;
  Client client_;
  std::vector<std::int32_t> leaders_;
  Duration timeout_{};
  std::set<PartitionId> leaderless_;  ///< At the last `read`.
  std::set<std::int32_t> failing_leaders_;
  std::set<std::int32_t> probed_leaders_;
  os::Worker<Probe> probe_;
};

}  // namespace tarry::kafka
