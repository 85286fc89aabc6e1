#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/types.hpp"

namespace tarry::core {

/// The offsets from `begin` up to, but without, `end`.
struct OffsetRange {
  Offset begin;
  Offset end;

  bool operator==(const OffsetRange&) const = default;
};

/// The records from an offset on are spread over this many partitions of the target.
struct Layout {
  Offset from;
  std::int32_t partitions;

  bool operator==(const Layout&) const = default;
};

/// What is committed for a partition: all that its next owner needs in order to repeat nothing.
struct Checkpoint {
  Offset offset;                        ///< The lowest unfinished offset.
  std::vector<OffsetRange> finished{};  ///< Beyond `offset`; ascending, and none touches another.
  std::vector<Layout> layouts{};        ///< Ascending. Only under partition order.

  bool operator==(const Checkpoint&) const = default;
};

/// Kafka's default `offset.metadata.max.bytes`.
inline constexpr std::size_t max_metadata_bytes = 4096;

/// The commit metadata (docs/guarantees.md has the format). Ranges that do not fit are left out,
/// which can repeat records but never lose one.
std::string encode_metadata(const Checkpoint& checkpoint);

/// Metadata that is damaged, another program's, or written for another offset says nothing is finished.
Checkpoint decode_checkpoint(Offset committed, std::string_view metadata);

}  // namespace tarry::core
