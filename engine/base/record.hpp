#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/types.hpp"
#include "tarry/message.hpp"

namespace tarry {

/// A Kafka record in a form that is easy to build and to change. A route holds PackedRecords instead.
struct Record {
  Offset offset{};
  std::optional<WallTime> timestamp{};
  Bytes key{};
  Bytes value{};
  std::vector<Header> headers{};
  bool has_damaged_headers = false;  ///< They could not be parsed, so the record must not be delivered.
};

/// A timestamp further ahead than this comes from a wrong clock. Kafka 4 refuses such records by default.
inline constexpr Duration max_timestamp_lead = std::chrono::hours{1};

/// A record's timestamp, unless it has none or it is too far in the future to be right. In those cases the
/// record's delay counts from the time at which it was first read.
inline std::optional<WallTime> trusted_timestamp(std::optional<WallTime> timestamp, WallTime now) {
  return timestamp > now + max_timestamp_lead ? std::nullopt : timestamp;
}

/// The value of the last header with this name. It is null if the value is null or there is no such header.
inline Bytes last_header(const Record& record, std::string_view name) {
  const auto found = std::ranges::find(record.headers.rbegin(), record.headers.rend(), name, &Header::name);
  return found == record.headers.rend() ? std::nullopt : found->value;
}

/// The number of bytes in the record's key, value and headers.
inline std::size_t content_size(const Record& record) {
  const auto size = [](const Bytes& bytes) { return bytes ? bytes->size() : 0; };
  std::size_t total = size(record.key) + size(record.value);
  for (const Header& header : record.headers) total += header.name.size() + size(header.value);
  return total;
}

/// The bytes that a buffered record counts against a memory budget. A fixed overhead is included, because
/// otherwise any number of empty records would fit.
inline std::size_t memory_footprint(std::size_t headers, std::size_t content_size) {
  constexpr std::size_t overhead = 256;
  return overhead + (headers * sizeof(Header)) + content_size;
}

inline std::size_t memory_footprint(const Record& record) {
  return memory_footprint(record.headers.size(), content_size(record));
}

}  // namespace tarry
