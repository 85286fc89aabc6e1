#include "engine/kafka/start/permissions.hpp"

#include <fmt/format.h>

#include "engine/base/command.hpp"
#include "engine/base/target.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/topic_id.hpp"

namespace tarry::kafka {
namespace {

/// A running route's transactional ids end in a member id, so this one fences none of them.
bool is_denied_transactions(const Route& route, Properties properties) {
  properties["log_level"] = "0";
  const Client producer =
      make_client(RD_KAFKA_PRODUCER, transactional_conf(route, route.group + ".check", properties));
  await_brokers(*producer, route.from);
  const Error error{rd_kafka_init_transactions(producer.get(), query_timeout_ms)};
  return rd_kafka_error_code(error.get()) == RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
}

}  // namespace

void check_permissions(const Route& route, const Properties& properties) {
  const Client client = make_client(RD_KAFKA_CONSUMER, admin_conf(properties));
  await_brokers(*client, route.from);
  if (!has_controller(*client, route.from)) return;

  std::vector<std::string> missing;
  for (const std::string& topic : topics_and_store_of(route)) {
    if ((topic == route.from || topic == route.store) &&
        is_denied(*client, topic, RD_KAFKA_ACL_OPERATION_READ))
      missing.push_back("Read on the topic " + topic);
    if (topic != route.from && is_denied(*client, topic, RD_KAFKA_ACL_OPERATION_WRITE))
      missing.push_back("Write on the topic " + topic);
  }
  if (const std::string topic = command_topic_of(route);
      topic_exists(*client, topic) && is_denied(*client, topic, RD_KAFKA_ACL_OPERATION_READ))
    missing.push_back("Read on the topic " + topic);
  if ((route.guarantee == Guarantee::exactly_once || !route.store.empty()) &&
      is_denied_transactions(route, properties))
    missing.push_back(fmt::format("Write on the transactional ids that begin with \"{}.\"", route.group));
  if (missing.empty()) return;
  throw ConfigError{
      fmt::format("the route \"{}\" lacks permissions: {}", route.name, fmt::join(missing, "; "))};
}

}  // namespace tarry::kafka
