#include "engine/kafka/consumer/topic_watch.hpp"

#include <utility>

#include "engine/base/target.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

constexpr Duration retry_interval = std::chrono::seconds{1};

}  // namespace

TopicWatch::TopicWatch(const Route& route, Cluster cluster, rd_kafka_t& client, KnownTopics& known,
                       Duration interval)
    : route_name_{route.name},
      source_{cluster == Cluster::source ? route.from : ""},
      topics_{cluster == Cluster::source ? topics_and_store_of(route) : delivery_topics_of(route)},
      client_{&client},
      interval_{interval},
      known_{cluster == Cluster::source ? &known.in_source_cluster : &known.in_target_cluster} {}

Duration TopicWatch::step(os::WorkerQueues<Request, Reply>& queues) {
  for (const Request look : queues.take_requests()) requested_look_ = look;
  if (source_.empty()) discard_events(*client_);  // Nothing else polls that cluster's client.
  try {
    for (const auto& [topic, current] : read_topic_ids(*client_, topics_)) {
      if (current.id.empty()) {
        if (gone_.insert(topic).second) log::error("{}: the topic {} is gone", route_name_, topic);
        continue;
      }
      const bool was_asked_for =
          topic == source_ && std::exchange(answered_look_, requested_look_) != requested_look_;
      const TopicIdentity former = std::exchange((*known_)[topic], current);
      const bool has_shrunk = current.partitions < former.partitions;
      if (gone_.erase(topic) > 0 || former.id != current.id || has_shrunk || was_asked_for)
        queues.add_reply({topic, former.id.empty(), has_shrunk, current.tag(), requested_look_});
    }
  } catch (const QueryError&) {
    return retry_interval;
  }
  return gone_.empty() && answered_look_ == requested_look_ ? interval_ : retry_interval;
}

}  // namespace tarry::kafka
