#include "engine/kafka/property_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "engine/kafka/client.hpp"

namespace tarry::kafka {
namespace {

struct Requirement {
  const char* name;
  const char* value;
  const char* consequence;  ///< What would go wrong with any other value.
};

constexpr std::array requirements{
    Requirement{"enable.auto.commit", "false", "records would be committed before they are forwarded"},
    Requirement{"enable.auto.offset.store", "false", "records would count as done once they are fetched"},
    Requirement{"auto.offset.reset", "earliest", "records at the start of a partition would be skipped"},
    Requirement{"isolation.level", "read_committed", "records of aborted transactions would be forwarded"},
    Requirement{"enable.idempotence", "true", "a retry could repeat or reorder records"},
    Requirement{"enable.gapless.guarantee", "true", "later records would overtake one that failed"},
    Requirement{"acks", "all", "an acknowledged record could vanish with its broker"},
    Requirement{"message.timeout.ms", "0", "later records would overtake one that timed out"},
    Requirement{"retries", "2147483647", "a send that was accepted but not answered could be repeated"},
    Requirement{"delivery.report.only.error", "false", "nothing could ever be committed"},
};

void append_names(std::vector<std::string>& names, const char** dump, std::size_t size) {
  const std::span pairs{dump, size};
  for (std::size_t i = 0; i < size; i += 2) names.emplace_back(pairs[i]);
  rd_kafka_conf_dump_free(dump, size);
}

}  // namespace

std::vector<std::string> property_names() {
  // librdkafka's dump omits aliases and unset properties, so the common ones are listed here.
  std::vector<std::string> names{"acks",
                                 "bootstrap.servers",
                                 "compression.type",
                                 "delivery.timeout.ms",
                                 "group.instance.id",
                                 "linger.ms",
                                 "max.in.flight",
                                 "max.partition.fetch.bytes",
                                 "retries",
                                 "sasl.mechanism",
                                 "sasl.password",
                                 "sasl.username",
                                 "ssl.ca.location",
                                 "ssl.certificate.location",
                                 "ssl.key.location",
                                 "ssl.key.password"};
  const Conf conf = make_conf(required_properties());
  std::size_t size = 0;
  const char** dump = rd_kafka_conf_dump(conf.get(), &size);
  append_names(names, dump, size);
  dump = rd_kafka_topic_conf_dump(rd_kafka_conf_get_default_topic_conf(conf.get()), &size);
  append_names(names, dump, size);
  return names;
}

bool is_property(const std::string& name) {
  const Conf conf = make_conf({});
  std::array<char, 512> error{};
  return rd_kafka_conf_set(conf.get(), name.c_str(), "", error.data(), error.size()) != RD_KAFKA_CONF_UNKNOWN;
}

void check_property(const std::string& name, const std::string& value) {
  if (name == "group.id") {
    throw ConfigError{"group.id is refused: each route has its own, set by its `group`"};
  }
  if (name == "transactional.id") {
    throw ConfigError{"transactional.id is refused: an exactly-once route makes its own"};
  }

  // Comparing what librdkafka reads back catches every alias of a name and every spelling of a value.
  const Conf required = make_conf(required_properties());
  const Conf changed = make_conf(required_properties());
  set_properties(*changed, {{name, value}});
  for (const Requirement& requirement : requirements) {
    if (property(*changed, requirement.name) == property(*required, requirement.name)) continue;
    throw ConfigError{fmt::format("{} = {} is refused: {}. Remove it, or set it to {}", name, value,
                                  requirement.consequence, requirement.value)};
  }
  if (property(*changed, "partitioner") == "random") {
    throw ConfigError{
        fmt::format("{} = random is refused: one key's records would be spread over partitions", name)};
  }
}

bool is_set_by_tarry(const std::string& name) {
  constexpr std::array<std::string_view, 5> others{"group.id", "transactional.id", "delivery.timeout.ms",
                                                   "request.required.acks", "message.send.max.retries"};
  return required_properties().contains(name) || std::ranges::count(others, name) > 0;
}

void override_property(Properties& properties, const std::string& name, const std::string& value) {
  std::erase_if(properties, [&](const auto& other) {
    const Conf conf = make_conf(required_properties());
    set_properties(*conf, {other});
    const std::optional<std::string> before = property(*conf, other.first);
    set_properties(*conf, {{name, value}});
    return property(*conf, other.first) != before;
  });
  properties[name] = value;
}

Properties required_properties() {
  Properties properties;
  for (const Requirement& requirement : requirements) properties[requirement.name] = requirement.value;
  return properties;
}

}  // namespace tarry::kafka
