#include "engine/kafka/partitioner.hpp"

#include <map>
#include <string>

#include "engine/kafka/client.hpp"

namespace tarry::kafka {

void PartitionerWatch::attach(rd_kafka_conf_t& conf) {
  const std::map<std::string, decltype(partitioner_)> by_name{
      {"consistent", rd_kafka_msg_partitioner_consistent},
      {"consistent_random", rd_kafka_msg_partitioner_consistent_random},
      {"fnv1a", rd_kafka_msg_partitioner_fnv1a},
      {"fnv1a_random", rd_kafka_msg_partitioner_fnv1a_random},
      {"murmur2", rd_kafka_msg_partitioner_murmur2},
      {"murmur2_random", rd_kafka_msg_partitioner_murmur2_random},
  };
  const std::string name = property(conf, "partitioner").value_or("");
  if (!by_name.contains(name)) throw ConfigError{"the partitioner " + name + " is not supported"};
  partitioner_ = by_name.at(name);
  rd_kafka_topic_conf_t* topic_conf = rd_kafka_conf_get_default_topic_conf(&conf);
  rd_kafka_topic_conf_set_opaque(topic_conf, this);
  rd_kafka_topic_conf_set_partitioner_cb(topic_conf, place);
}

std::int32_t PartitionerWatch::place(const rd_kafka_topic_t* topic, const void* key, std::size_t size,
                                     std::int32_t partitions, void* watch, void* message) {
  const auto& self = *static_cast<const PartitionerWatch*>(watch);
  self.observer_(partitions, message);
  return self.partitioner_(topic, key, size, partitions, nullptr, message);
}

}  // namespace tarry::kafka
