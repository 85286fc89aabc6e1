#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <string_view>

#include "sim/base/record.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {

/// Chooses a record's partition as one of librdkafka's partitioners does, but without drawing random numbers.
class Partitioner {
 public:
  /// `name` is a value of the property `partitioner`. Throws ConfigError for `random`, which ignores keys.
  explicit Partitioner(std::string_view name);

  /// Where librdkafka would pick a random partition for a null key, this picks `spread` modulo `partitions`.
  [[nodiscard]] std::int32_t choose(const Bytes& key, std::int32_t partitions, std::uint64_t spread) const;

 private:
  decltype(&rd_kafka_msg_partitioner_murmur2) by_key_;
  bool spreads_null_keys_;
};

/// Infers how many partitions a producer knew of, from where it put a key. The result is the largest count,
/// up to `most`, under which a producer with these properties picks `partition`. It is `most` if no count
/// fits, or if the key is null.
std::int32_t infer_partition_count(const Bytes& key, std::int32_t partition, std::int32_t most,
                                   const Properties& properties);

}  // namespace tarry::sim
