#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/types.hpp"

namespace tarry::core {

/// Kafka tells null from empty, so we do too.
using Bytes = std::optional<std::string>;

struct Header {
  std::string name;
  Bytes value;
};

struct Record {
  Offset offset{};
  std::optional<WallTime> timestamp{};
  Bytes key{};
  Bytes value{};
  std::vector<Header> headers{};
};

/// What holding a record costs. Bookkeeping counts, or a backlog of empty records would have no bound.
inline std::size_t footprint(const Record& record) {
  constexpr std::size_t bookkeeping = 256;
  const auto size = [](const Bytes& bytes) { return bytes ? bytes->size() : 0; };
  std::size_t total = bookkeeping + size(record.key) + size(record.value);
  for (const Header& header : record.headers)
    total += sizeof header + header.name.size() + size(header.value);
  return total;
}

}  // namespace tarry::core
