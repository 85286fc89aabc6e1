#include "engine/kafka/start/target_cluster.hpp"

#include <fmt/format.h>

#include "engine/base/target.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"

namespace tarry::kafka {

TopicIdentities check_second_cluster(const Route& route, const Config& config) {
  const std::optional<std::string> cluster = target_cluster(route);
  if (!cluster) return {};
  const Properties& properties = target_properties(route, config);
  const bool auto_created = property(*make_conf(properties), "allow.auto.create.topics") == "true" &&
                            properties.contains("allow.auto.create.topics");
  const Client client = make_client(RD_KAFKA_CONSUMER, admin_conf(properties));
  await_brokers(*client, target_topic(route));
  try {
    for (const std::string& topic : delivery_topics_of(route)) {
      if (is_denied(*client, topic, RD_KAFKA_ACL_OPERATION_WRITE)) {
        throw ConfigError{
            fmt::format(R"(the route "{}" lacks permissions: Write on the topic {} in the cluster {})",
                        route.name, topic, *cluster)};
      }
      if (!topic_exists(*client, topic) && !auto_created) {
        throw ConfigError{fmt::format(R"(the topic "{}" of the route "{}" does not exist in the cluster {})",
                                      topic, route.name, *cluster)};
      }
    }
    return try_read_topic_ids(*client, delivery_topics_of(route));
  } catch (const QueryError& error) {
    throw QueryError{fmt::format("the cluster {} does not answer: {}", *cluster, error.what())};
  }
}

}  // namespace tarry::kafka
