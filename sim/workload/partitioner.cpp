#include "sim/workload/partitioner.hpp"

#include <string>

namespace tarry::sim {
namespace {

auto key_partitioner(std::string_view name) {
  if (name.starts_with("consistent")) return rd_kafka_msg_partitioner_consistent;
  if (name.starts_with("fnv1a")) return rd_kafka_msg_partitioner_fnv1a;
  return rd_kafka_msg_partitioner_murmur2;
}

}  // namespace

Partitioner::Partitioner(std::string_view name)
    : by_key_{key_partitioner(name)}, spreads_null_keys_{name.ends_with("_random")} {
  if (name == "random") throw ConfigError{"the partitioner random is not supported"};
}

std::int32_t Partitioner::choose(const Bytes& key, std::int32_t partitions, std::uint64_t spread) const {
  if (!key && spreads_null_keys_)
    return static_cast<std::int32_t>(spread % static_cast<std::uint64_t>(partitions));
  return by_key_(nullptr, key ? key->data() : "", key ? key->size() : 0, partitions, nullptr, nullptr);
}

std::int32_t infer_partition_count(const Bytes& key, std::int32_t partition, std::int32_t most,
                                   const Properties& properties) {
  const auto by_key = key_partitioner(properties.contains("partitioner") ? properties.at("partitioner") : "");
  for (std::int32_t count = most; key && count > partition; --count) {
    if (by_key(nullptr, key->data(), key->size(), count, nullptr, nullptr) == partition) return count;
  }
  return most;
}

}  // namespace tarry::sim
