#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/client/client.hpp"

// Blocking questions to a real cluster about one topic. Each waits for up to 3 s, and throws QueryError.
namespace tarry::sim::client {

/// The brokers gave no usable answer. The same question may succeed later.
class QueryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::int32_t count_partitions(rd_kafka_t& client, const std::string& topic);

/// The end offsets of the topic's first `partitions` partitions, under the client's `isolation.level`.
std::vector<std::int64_t> read_end_offsets(rd_kafka_t& client, const std::string& topic,
                                           std::int32_t partitions);

/// The offsets that the consumer's group has committed for those partitions, with 0 where it has none.
std::vector<std::int64_t> read_committed_offsets(rd_kafka_t& consumer, const std::string& topic,
                                                 std::int32_t partitions);

}  // namespace tarry::sim::client
