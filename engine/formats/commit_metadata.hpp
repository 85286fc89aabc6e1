#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/base/checkpoint.hpp"

// A checkpoint as commit metadata. docs/guarantees.md has the format.
namespace tarry::formats {

/// Kafka's default `offset.metadata.max.bytes`.
inline constexpr std::size_t max_metadata_bytes = 4096;
/// With these two limits kept, the finished offsets and the mark always fit.
inline constexpr std::int64_t max_finished_characters = 3000;
inline constexpr std::array<std::size_t, 3> max_unfinished_keys{32, 8, 8};  ///< For each front.

/// Each character of the finished offsets stands for this many, counted from offset 0.
inline constexpr std::int64_t offsets_per_block = 6;
/// The characters that so many blocks in a row take if they are wholly finished. Any other block takes one.
/// So finishing a record never makes the text longer, unless it is beyond all that were finished before.
std::int64_t cost_of_finished_blocks(std::int64_t blocks);

/// Failure counts that do not fit are left out, the highest offsets first.
std::string encode_metadata(const Checkpoint& checkpoint);

/// Metadata that is damaged, another program's, or written for another offset says nothing.
Checkpoint decode_checkpoint(Offset committed, std::string_view metadata);

}  // namespace tarry::formats
