#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/protocol/protocol.hpp"

namespace tarry::sim::protocol {

/// A Fetch request. It keeps only the fields that the simulator uses, so `encode` writes defaults for the
/// others: a minimum of one byte, no fetch session and no leader epochs.
struct Fetch {
  struct Partition {
    std::string_view topic;
    std::int32_t index;
    std::int64_t offset;
    std::int32_t max_bytes;
  };

  std::chrono::milliseconds max_wait{};
  std::int32_t max_bytes = 0;
  std::vector<Partition> partitions{};
  bool read_committed = false;

  static Fetch decode(const Request& request);
  [[nodiscard]] Request encode() const;
};

/// The reply to a Fetch.
struct FetchReply {
  struct Partition {
    std::string topic{};
    std::int32_t index = 0;
    Error error = Error::none;
    std::int64_t end_offset = 0;  ///< The high watermark.
    std::int64_t log_start = 0;
    std::string batches{};  ///< Encoded record batches, one after another.
    /// The last stable offset, if it differs from `end_offset`.
    std::optional<std::int64_t> stable_offset{};
    /// The aborted transactions among the batches, each as a producer id and the transaction's first offset.
    std::vector<std::pair<std::int64_t, std::int64_t>> aborted{};
  };

  std::vector<Partition> partitions;  ///< In the order of the request.

  static FetchReply decode(const Reply& reply);
  [[nodiscard]] Reply encode() const;
};

}  // namespace tarry::sim::protocol
