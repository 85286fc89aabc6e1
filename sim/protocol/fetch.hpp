#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "sim/protocol/protocol.hpp"

namespace tarry::sim::protocol {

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

struct FetchReply {
  struct Partition {
    std::string topic{};
    std::int32_t index = 0;
    Error error = Error::none;
    std::int64_t end_offset = 0;
    std::int64_t log_start = 0;
    std::string batches{};
    std::optional<std::int64_t> stable_offset{};                   ///< If it is not the end.
    std::vector<std::pair<std::int64_t, std::int64_t>> aborted{};  ///< Each a producer and its first offset.
  };

  std::vector<Partition> partitions;  ///< In the order of the request.

  static FetchReply decode(const Reply& reply);
  [[nodiscard]] Reply encode() const;
};

}  // namespace tarry::sim::protocol
