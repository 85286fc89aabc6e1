#pragma once

#include "sim/protocol/batch.hpp"
#include "sim/protocol/protocol.hpp"

namespace tarry::sim::protocol {

/// librdkafka sends one batch, for one partition, in each request.
struct Produce {
  std::string_view topic;
  std::int32_t partition;
  Batch batch;

  static Produce decode(const Request& request);
  /// For acks=all. An empty id is none.
  [[nodiscard]] Request encode(std::string_view transactional_id = {}) const;
};

struct ProduceReply {
  Error error = Error::none;
  std::int64_t base_offset = -1;
  std::int64_t log_start = -1;

  static ProduceReply decode(const Reply& reply);
  [[nodiscard]] Reply encode(const Produce& produce) const;
};

}  // namespace tarry::sim::protocol
