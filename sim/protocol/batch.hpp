#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/base/record.hpp"

namespace tarry::sim::protocol {

inline constexpr std::int16_t transactional_flag = 0x10;
inline constexpr std::int16_t control_flag = 0x20;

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

  [[nodiscard]] bool is_transactional() const { return (attributes & transactional_flag) != 0; }
  [[nodiscard]] bool is_marker() const { return (attributes & control_flag) != 0; }
  [[nodiscard]] std::int64_t end_offset() const { return base_offset + count; }
  /// Its bytes as a log has them. They name no leader epoch, as the pinned versions have none.
  [[nodiscard]] std::string placed_at(std::int64_t offset) const;
  /// Decompressed, with offsets counted from `first_offset`.
  [[nodiscard]] std::vector<Record> records(std::int64_t first_offset) const;
};

/// A batch of one record, with the header fields of `like` but for its offset and count.
std::string encode_batch(const Batch& like, std::string_view key, std::string_view value);
/// What ends a transaction in a partition.
std::string encode_marker(std::int64_t producer_id, std::int16_t producer_epoch, bool commit);

}  // namespace tarry::sim::protocol
