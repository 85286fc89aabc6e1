#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/checkpoint.hpp"

// Converts a checkpoint to and from the text that Kafka stores beside a committed offset, such as
// "tarry/1 at=100 in=4 done=vz.GD". docs/guarantees.md gives the format.
namespace tarry::formats {

/// The size of a partition's commit metadata that the brokers accept, and how it is shared out. If the caller
/// keeps to these shares, everything but the failure counts always fits.
struct MetadataLimit {
  static constexpr std::size_t kafka_default = 4096;  ///< Of `offset.metadata.max.bytes`.
  static constexpr std::size_t smallest = 512;

  std::size_t bytes = kafka_default;

  /// For the bitmap of finished offsets, or for the scan offsets.
  [[nodiscard]] std::int64_t finished_characters() const {
    constexpr std::size_t fixed_fields = 300;
    return static_cast<std::int64_t>(bytes - fixed_fields - scaled(796));
  }
  /// How many of a key class's unfinished keys the expansion progress may list.
  [[nodiscard]] std::size_t unfinished_keys(std::size_t key_class) const {
    return scaled(key_class == 0 ? 32 : 8);
  }
  [[nodiscard]] std::size_t read_times() const { return scaled(16); }

 private:
  [[nodiscard]] std::size_t scaled(std::size_t by_default) const {
    return by_default * bytes / kafka_default;
  }
};

/// One character of the bitmap covers a block of this many offsets. Blocks are counted from offset 0.
inline constexpr std::int64_t offsets_per_block = 6;
/// The number of characters that a run of wholly finished blocks takes. Any other block takes one character.
/// So finishing a record never makes the bitmap longer, unless the record is beyond all earlier finished
/// ones.
std::int64_t cost_of_finished_blocks(std::int64_t blocks);

/// Returns empty text if the checkpoint holds nothing but its offset. Failure counts that do not fit are left
/// out, starting with the highest offset.
std::string encode_metadata(const Checkpoint& checkpoint, MetadataLimit limit = {});

/// If the metadata is damaged, comes from another program, or was written for another offset, it is ignored
/// and the result holds only the committed offset.
Checkpoint decode_checkpoint(Offset committed, std::string_view metadata);

}  // namespace tarry::formats
