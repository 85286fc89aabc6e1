#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/types.hpp"
#include "tarry/message.hpp"

namespace tarry {

struct Record {
  Offset offset{};
  std::optional<WallTime> timestamp{};
  Bytes key{};
  Bytes value{};
  std::vector<Header> headers{};
};

/// A timestamp further ahead than this comes from a wrong clock. Kafka 4 refuses such records by default.
inline constexpr Duration max_timestamp_lead = std::chrono::hours{1};

/// When its delay begins, if not when it is read.
inline std::optional<WallTime> trusted_timestamp(const Record& record, WallTime now) {
  return record.timestamp > now + max_timestamp_lead ? std::nullopt : record.timestamp;
}

/// Null also if it has none of that name.
inline Bytes last_header(const Record& record, std::string_view name) {
  const auto found = std::ranges::find(record.headers.rbegin(), record.headers.rend(), name, &Header::name);
  return found == record.headers.rend() ? std::nullopt : found->value;
}

/// The bytes of its key, value and headers.
inline std::size_t content_size(const Record& record) {
  const auto size = [](const Bytes& bytes) { return bytes ? bytes->size() : 0; };
  std::size_t total = size(record.key) + size(record.value);
  for (const Header& header : record.headers) total += header.name.size() + size(header.value);
  return total;
}

/// What holding a record costs. Bookkeeping counts, or a backlog of empty records would have no bound.
inline std::size_t memory_footprint(const Record& record) {
  constexpr std::size_t bookkeeping = 256;
  return bookkeeping + (record.headers.size() * sizeof(Header)) + content_size(record);
}

}  // namespace tarry
