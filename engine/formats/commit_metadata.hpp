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

/// Kafka's default `offset.metadata.max.bytes`.
inline constexpr std::size_t max_metadata_bytes = 4096;

// If the caller keeps to the next two limits, the finished offsets and the expansion progress always fit.

/// The most characters for the bitmap of finished offsets.
inline constexpr std::int64_t max_finished_characters = 3000;
/// The most unfinished keys that the expansion progress may list, for each key class.
inline constexpr std::array<std::size_t, 3> max_unfinished_keys{32, 8, 8};

/// One character of the bitmap covers a block of this many offsets. Blocks are counted from offset 0.
inline constexpr std::int64_t offsets_per_block = 6;
/// The number of characters that a run of wholly finished blocks takes. Any other block takes one character.
/// So finishing a record never makes the bitmap longer, unless the record is beyond all earlier finished
/// ones.
std::int64_t cost_of_finished_blocks(std::int64_t blocks);

/// Returns empty text if the checkpoint holds nothing but its offset. Failure counts that do not fit are left
/// out, starting with the highest offset.
std::string encode_metadata(const Checkpoint& checkpoint);

/// If the metadata is damaged, comes from another program, or was written for another offset, it is ignored
/// and the result holds only the committed offset.
Checkpoint decode_checkpoint(Offset committed, std::string_view metadata);

}  // namespace tarry::formats
