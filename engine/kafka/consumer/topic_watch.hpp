#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "engine/kafka/topic_id.hpp"
#include "engine/os/worker.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// A job for an os::Worker. From its first request on, it watches the topics that a route delivers to, and
/// the source of a fixed-delay route. It logs when one is gone, and replies when one was made again. It also
/// replies when it first sees the source. A further request makes it look at once.
///
/// A producer must not outlive its topic. It would keep the old partitions and leader epochs, and so could
/// send to a former leader for ever.
class TopicWatch {
 public:
  using Request = std::monostate;
  struct Reply {
    std::string topic;
    bool has_shrunk;
    std::optional<TopicTag> tag;
  };

  /// `client` must outlive the job.
  TopicWatch(const Route& route, rd_kafka_t& client, Duration interval);

  /// False if there is no topic to watch.
  static bool is_of_use(const Route& route);

  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  std::string route_name_;
  std::string source_;
  std::vector<std::string> topics_;
  rd_kafka_t* client_;
  Duration interval_;
  std::map<std::string, TopicIdentity> known_;
  std::set<std::string> gone_;
};

}  // namespace tarry::kafka
