#include "sim/client/consumer_conf.hpp"

namespace tarry::sim::client {

Conf consumer_conf(const std::string& client_id, const Properties& properties) {
  Conf conf = make_conf({
      {"client.id", client_id},
      {"socket.timeout.ms", "12000"},
      {"socket.nagle.disable", "true"},
      {"topic.metadata.refresh.interval.ms", "30000"},
      {"metadata.max.age.ms", "900000"},
  });
  // librdkafka refuses a maximum that is below the scenario's own backoff.
  if (!properties.contains("reconnect.backoff.ms"))
    set_properties(*conf, {{"reconnect.backoff.max.ms", "1000"}});
  set_properties(*conf, properties);
  set_properties(*conf, {{"enable.auto.commit", "false"},
                         {"enable.auto.offset.store", "false"},
                         {"auto.offset.reset", "earliest"},
                         {"isolation.level", "read_committed"}});
  return conf;
}

Conf group_member_conf(const Route& route, const Properties& properties) {
  Conf conf = consumer_conf("tarry." + route.name, properties);
  // A consumer ignores message.max.bytes, but librdkafka refuses one above the scenario's fetch.max.bytes.
  set_properties(*conf, {{"group.id", route.group}, {"message.max.bytes", "1000"}});
  // A live route's target is always Kafka. Such a route honours the scenario's assignor unless it has
  // schedules.
  const bool has_own_assignor =
      properties.contains("partition.assignment.strategy") && route.schedule == Schedule::none;
  if (!has_own_assignor && get_property(*conf, "group.protocol") != "consumer")
    set_properties(*conf, {{"partition.assignment.strategy", "cooperative-sticky"}});
  return conf;
}

}  // namespace tarry::sim::client
