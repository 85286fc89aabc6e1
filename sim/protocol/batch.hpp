#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/record.hpp"

namespace tarry::sim::protocol {

// Bits of a batch's attributes.
inline constexpr std::int16_t transactional_flag = 0x10;
inline constexpr std::int16_t control_flag = 0x20;

/// A Kafka record batch (magic 2) with its header decoded. It points into the bytes from which it was
/// decoded.
struct Batch {
  std::string_view bytes;  ///< The whole batch, including its header.
  std::int64_t base_offset;
  std::int16_t attributes;
  std::int64_t base_timestamp;
  std::int64_t producer_id;  ///< Negative unless the producer is idempotent.
  std::int16_t producer_epoch;
  std::int32_t base_sequence;
  std::int32_t count;        ///< The number of records.
  std::string_view payload;  ///< The records, which may be compressed.

  /// Decodes the first batch in `bytes`. The next batch, if any, starts after the result's `bytes`.
  static Batch decode(std::string_view bytes);

  [[nodiscard]] bool is_transactional() const { return (attributes & transactional_flag) != 0; }
  /// Whether the batch holds a transaction marker, and no records of a producer.
  [[nodiscard]] bool is_control() const { return (attributes & control_flag) != 0; }
  /// The offset after the batch's last record.
  [[nodiscard]] std::int64_t end_offset() const { return base_offset + count; }
  /// A copy of the batch as a log would hold it at `offset`. The copy names no leader epoch, because the
  /// pinned protocol versions have none.
  [[nodiscard]] std::string with_base_offset(std::int64_t offset) const;
  /// Decompresses and decodes the records, and numbers them from `first_offset`.
  [[nodiscard]] std::vector<Record> records(std::int64_t first_offset) const;
};

/// Encodes a batch of one record. The attributes, timestamp, producer and sequence number are taken from
/// `header`.
std::string encode_batch(const Batch& header, std::string_view key, std::string_view value);
/// Encodes the control batch that commits or aborts a producer's transaction in one partition.
std::string encode_marker(std::int64_t producer_id, std::int16_t producer_epoch, bool commit);

}  // namespace tarry::sim::protocol
