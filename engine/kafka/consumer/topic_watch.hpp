#pragma once

#include <librdkafka/rdkafka.h>

#include <set>
#include <string>
#include <variant>
#include <vector>

#include "engine/kafka/topic_id.hpp"
#include "engine/os/worker.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// A job for an os::Worker. From its first request on, it watches a route's topics in one cluster. It logs
/// when one is gone, and replies when one was made again. A request makes it look at once, and reply about
/// the source in any case.
///
/// A producer must not outlive its topic. It would keep the old partitions and leader epochs, and so could
/// send to a former leader for ever. So the watch starts from what was known before the producers were made,
/// and also replies about a topic that it sees for the first time.
class TopicWatch {
 public:
  using Request = std::uint64_t;  ///< Numbers the look.
  struct Reply {
    std::string topic;
    bool is_first_sight;  ///< The topic may or may not have been made again.
    bool has_shrunk;
    std::optional<TopicTag> tag;
    Request look;  ///< The last request before the topic was seen.
  };

  /// `target` is for a route whose target is in a second cluster.
  enum class Cluster : std::uint8_t { source, target };

  /// `client` and `known` must outlive the job, which keeps its cluster's part of `known` up to date.
  TopicWatch(const Route& route, Cluster cluster, rd_kafka_t& client, KnownTopics& known, Duration interval);

  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  std::string route_name_;
  std::string source_;  ///< Empty in a second cluster.
  std::vector<std::string> topics_;
  rd_kafka_t* client_;
  Duration interval_;
  TopicIdentities* known_;
  std::set<std::string> gone_;
  Request requested_look_ = 0;
  Request answered_look_ = 0;
};

}  // namespace tarry::kafka
