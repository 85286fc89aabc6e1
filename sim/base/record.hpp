#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/base/time.hpp"
#include "tarry/message.hpp"

namespace tarry::sim {

/// A Kafka timestamp can be too large for a WallTime. Any timestamp later than this one is read as this one.
inline constexpr std::chrono::milliseconds latest_timestamp = std::chrono::years{8000};

/// A Kafka record as the simulator sees it. The engine has a type of its own, so that a mistake there cannot
/// hide from the checks.
struct Record {
  std::int64_t offset = 0;
  std::optional<WallTime> timestamp{};
  Bytes key{};
  Bytes value{};
  std::vector<Header> headers{};

  /// The number of bytes in the key, the value and the headers.
  [[nodiscard]] std::size_t size() const {
    std::size_t bytes = (key ? key->size() : 0) + (value ? value->size() : 0);
    for (const Header& header : headers)
      bytes += header.name.size() + (header.value ? header.value->size() : 0);
    return bytes;
  }
};

/// The value of the last header with this name. It is null if the value is null or there is no such header.
inline Bytes last_header(const Record& record, std::string_view name) {
  const auto found = std::ranges::find(record.headers.rbegin(), record.headers.rend(), name, &Header::name);
  return found == record.headers.rend() ? std::nullopt : found->value;
}

}  // namespace tarry::sim
