#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/core/record.hpp"

namespace tarry::sim::wire {

/// A record batch (magic 2), as a view of its bytes.
struct Batch {
  std::string_view bytes;
  std::int64_t base_offset;
  std::int16_t attributes;
  std::int64_t base_timestamp;
  std::int64_t producer_id;  ///< Negative unless the producer is idempotent.
  std::int16_t producer_epoch;
  std::int32_t base_sequence;
  std::int32_t count;
  std::string_view payload;

  /// The first batch in `bytes`.
  static Batch decode(std::string_view bytes);

  [[nodiscard]] std::int64_t end_offset() const { return base_offset + count; }
  /// Decompressed, with offsets counted from `first_offset`.
  [[nodiscard]] std::vector<core::Record> records(std::int64_t first_offset) const;
};

}  // namespace tarry::sim::wire
