#include "engine/kafka/consumer/topic_watch.hpp"

#include <utility>

#include "engine/base/target.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

constexpr Duration retry_interval = std::chrono::seconds{1};

std::vector<std::string> watched_topics(const Route& route) {
  std::vector<std::string> topics = topics_of(route);
  if (route.schedule != Schedule::none) std::erase(topics, route.from);
  return topics;
}

}  // namespace

TopicWatch::TopicWatch(const Route& route, rd_kafka_t& client, Duration interval)
    : route_name_{route.name},
      source_{route.from},
      topics_{watched_topics(route)},
      client_{&client},
      interval_{interval} {}

bool TopicWatch::is_of_use(const Route& route) { return !watched_topics(route).empty(); }

Duration TopicWatch::step(os::WorkerQueues<Request, Reply>& queues) {
  queues.take_requests();
  try {
    for (const auto& [topic, current] : read_topic_ids(*client_, topics_)) {
      if (current.id.empty()) {
        if (gone_.insert(topic).second) log::error("{}: the topic {} is gone", route_name_, topic);
        continue;
      }
      const bool is_first_sight_of_source = topic == source_ && !known_.contains(topic);
      const TopicIdentity former = std::exchange(known_.try_emplace(topic, current).first->second, current);
      const bool has_shrunk = current.partitions < former.partitions;
      if (gone_.erase(topic) > 0 || former.id != current.id || has_shrunk || is_first_sight_of_source)
        queues.add_reply({topic, has_shrunk, current.tag()});
    }
  } catch (const QueryError&) {
    return retry_interval;
  }
  return gone_.empty() ? interval_ : retry_interval;
}

}  // namespace tarry::kafka
