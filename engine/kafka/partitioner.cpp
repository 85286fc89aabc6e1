#include "engine/kafka/partitioner.hpp"

#include <map>
#include <string>

#include "engine/kafka/client.hpp"

namespace tarry::kafka {

core::PartitionForKey partition_for_key(KeyHash hash) {
  if (hash == KeyHash::none) return {};
  return [hash](std::string_view key, std::int32_t partitions) -> std::optional<PartitionId> {
    // librdkafka's crc32 partitioner treats an empty key as null.
    if (hash == KeyHash::crc32 && key.empty()) return std::nullopt;
    auto* hash_key = rd_kafka_msg_partitioner_murmur2;
    if (hash == KeyHash::crc32) hash_key = rd_kafka_msg_partitioner_consistent;
    if (hash == KeyHash::fnv1a) hash_key = rd_kafka_msg_partitioner_fnv1a;
    return PartitionId{hash_key(nullptr, key.data(), key.size(), partitions, nullptr, nullptr)};
  };
}

std::vector<core::PartitionForKey> possible_partitioners(const Route& route) {
  if (route.ordering != Ordering::key || route.partitioner == KeyHash::none) return {};
  if (route.partitioner != KeyHash::automatic) return {partition_for_key(route.partitioner)};
  // The commit metadata refers to these by their position.
  return {partition_for_key(KeyHash::murmur2), partition_for_key(KeyHash::crc32),
          partition_for_key(KeyHash::fnv1a)};
}

void Partitioner::attach(rd_kafka_conf_t& conf) {
  const std::map<std::string, decltype(hash_key_)> hashes{
      {"consistent", rd_kafka_msg_partitioner_consistent},
      {"fnv1a", rd_kafka_msg_partitioner_fnv1a},
      {"murmur2", rd_kafka_msg_partitioner_murmur2},
  };
  const std::string name = property(conf, "partitioner").value_or("");
  const auto hash = hashes.find(name.substr(0, name.find('_')));
  if (hash == hashes.end()) throw ConfigError{"the partitioner " + name + " is not supported"};
  hash_key_ = hash->second;
  spreads_null_keys_ = name.ends_with("_random");

  set_properties(conf, {{"sticky.partitioning.linger.ms", "0"}});  // Otherwise null keys skip the callback.
  rd_kafka_topic_conf_t* topic_conf = rd_kafka_conf_get_default_topic_conf(&conf);
  rd_kafka_topic_conf_set_opaque(topic_conf, this);
  rd_kafka_topic_conf_set_partitioner_cb(topic_conf, partitioner_callback);
}

std::int32_t Partitioner::partition_for(std::optional<std::string_view> key, Choice choice) const {
  if (choice.fixed_partition) return *choice.fixed_partition;
  if (!key && spreads_null_keys_) {
    return static_cast<std::int32_t>(choice.keyless_seed % static_cast<std::uint64_t>(choice.partitions));
  }
  const std::string_view bytes = key.value_or("");
  return hash_key_(nullptr, bytes.data(), bytes.size(), choice.partitions, nullptr, nullptr);
}

std::int32_t Partitioner::partitioner_callback(const rd_kafka_topic_t* /*topic*/, const void* key,
                                               std::size_t size, std::int32_t known_partitions,
                                               void* partitioner, void* message) {
  const auto& self = *static_cast<const Partitioner*>(partitioner);
  const Choice choice = self.choice_fn_(known_partitions, message);
  if (choice.partitions == 0) return known_partitions;  // Out of range, so the message fails.
  if (key == nullptr) return self.partition_for(std::nullopt, choice);
  return self.partition_for(std::string_view{static_cast<const char*>(key), size}, choice);
}

}  // namespace tarry::kafka
