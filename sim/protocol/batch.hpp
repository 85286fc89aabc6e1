#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/record.hpp"
#include "sim/protocol/messages/common.hpp"

namespace tarry::sim::protocol {

// Bits of a batch's attributes.
inline constexpr std::int16_t compression_mask = 0x07;
inline constexpr std::int16_t log_append_time_flag = 0x08;
inline constexpr std::int16_t transactional_flag = 0x10;
inline constexpr std::int16_t control_flag = 0x20;

/// The header of a record batch in Kafka's current format, magic 2. Timestamps are in epoch milliseconds.
struct BatchHeader {
  std::int64_t base_offset = 0;
  std::int32_t leader_epoch = -1;
  std::int16_t attributes = 0;
  std::int32_t last_offset_delta = 0;
  std::int64_t base_timestamp = -1;
  std::int64_t max_timestamp = -1;
  ProducerId producer{};  ///< Negative unless the producer is idempotent.
  std::int32_t base_sequence = -1;
  std::int32_t count = 0;  ///< After compaction, a batch has fewer records than offsets.

  [[nodiscard]] bool is_transactional() const { return (attributes & transactional_flag) != 0; }
  /// Whether the batch holds a transaction marker, and no records of a producer.
  [[nodiscard]] bool is_control() const { return (attributes & control_flag) != 0; }
  [[nodiscard]] std::int64_t end_offset() const { return base_offset + last_offset_delta + 1; }
};

/// A batch with its header decoded. It points into the bytes from which it was decoded. Its methods throw
/// MalformedMessage.
struct Batch : BatchHeader {
  std::string_view bytes{};    ///< The whole batch, including its header.
  std::string_view payload{};  ///< The records, which may be compressed.

  /// Decodes the first batch in `bytes`. The next batch, if any, starts after the result's `bytes`.
  static Batch decode(std::string_view bytes);

  [[nodiscard]] const BatchHeader& header() const { return *this; }
  [[nodiscard]] bool has_valid_checksum() const;
  /// The records as a consumer sees them.
  [[nodiscard]] std::vector<Record> records() const;
  /// The batch with only the records that `keep` accepts, at their old offsets. Empty if none is left.
  [[nodiscard]] std::string filter(const std::function<bool(const Record&)>& keep) const;
};

/// Encodes a batch from its header, and records that are encoded already.
std::string encode_batch(const BatchHeader& header, std::string_view payload);
/// Encodes a batch of these records, of which there must be one at least. It numbers them, and fills in the
/// header's counts and timestamps.
std::string encode_batch(BatchHeader header, std::span<const Record> records);
/// Encodes the control batch that commits or aborts a producer's transaction in one partition.
std::string encode_marker(ProducerId producer, bool commit, WallTime now);
/// Sets the two fields that a leader sets, and that the checksum does not cover.
void set_log_position(std::string& batch, std::int64_t base_offset, std::int32_t leader_epoch);

/// -1 for no timestamp.
inline std::int64_t epoch_milliseconds(std::optional<WallTime> time) {
  return time ? time->time_since_epoch() / std::chrono::milliseconds{1} : -1;
}

}  // namespace tarry::sim::protocol
