#include "engine/kafka/consumer/topic_watch.hpp"

#include <algorithm>

#include "engine/base/target.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/topic_id.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

constexpr Duration retry_interval = std::chrono::seconds{1};

std::vector<std::string> watched_topics(const Route& route) {
  std::vector<std::string> topics = topics_of(route);
  std::erase(topics, route.from);
  return topics;
}

}  // namespace

TopicWatch::TopicWatch(const Route& route, rd_kafka_t& client, Duration interval)
    : route_name_{route.name}, topics_{watched_topics(route)}, client_{&client}, interval_{interval} {}

bool TopicWatch::is_of_use(const Route& route) {
  return !watched_topics(route).empty() && can_read_topic_ids();
}

Duration TopicWatch::step(os::WorkerQueues<Request, Reply>& queues) {
  try {
    for (const auto& [topic, id] : read_topic_ids(*client_, topics_)) {
      if (id.empty()) {
        if (gone_.insert(topic).second)
          log::error("{}: the topic {} is gone, and its records wait for it", route_name_, topic);
      } else if (gone_.erase(topic) > 0 || first_ids_.try_emplace(topic, id).first->second != id) {
        queues.add_reply(topic);
        first_ids_[topic] = id;
      }
    }
  } catch (const QueryError&) {
    return retry_interval;
  }
  return gone_.empty() ? interval_ : retry_interval;
}

}  // namespace tarry::kafka
