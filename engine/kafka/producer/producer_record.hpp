#pragma once

#include <cstdint>
#include <optional>

#include "engine/core/dispatch/send.hpp"

namespace tarry::kafka {

/// A send on its way to a Kafka topic. It comes back in a DeliveryReport.
struct ProducerRecord {
  core::Send send;
  SteadyTime sent_at{};  ///< When the sink was given the send, or when its transaction began.
  /// Leave out the added headers. This is set for a dead letter that is too large with them.
  bool omit_headers = false;
  /// It was refused as too large without compression.
  bool needs_compression = false;
  /// If set, the record is a write to this partition of the store.
  std::optional<std::int32_t> store_partition{};
};

}  // namespace tarry::kafka
