#pragma once

#include "sim/protocol/batch.hpp"
#include "sim/protocol/protocol.hpp"

namespace tarry::sim::protocol {

/// A Produce request with one batch for one partition, which is all that librdkafka ever puts in one.
/// `decode` throws HarnessError for a request with more partitions.
struct Produce {
  std::string_view topic;
  std::int32_t partition;
  Batch batch;

  static Produce decode(const Request& request);
  /// Encodes the request with `acks=all`. An empty `transactional_id` is written as null.
  [[nodiscard]] Request encode(std::string_view transactional_id = {}) const;
};

/// The reply to a Produce of one batch.
struct ProduceReply {
  Error error = Error::none;
  std::int64_t base_offset = -1;  ///< The offset of the batch's first record.
  std::int64_t log_start = -1;    ///< The oldest offset that the partition still holds.

  static ProduceReply decode(const Reply& reply);
  /// Encodes the reply for the topic and partition of `produce`.
  [[nodiscard]] Reply encode(const Produce& produce) const;
};

}  // namespace tarry::sim::protocol
