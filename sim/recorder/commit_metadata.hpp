#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// The recorder's own decoder for commit metadata. It is written from docs/guarantees.md and shares no code
// with the engine, so that a mistake in the engine's encoder cannot be cancelled out by the same mistake
// here.
namespace tarry::sim {

/// The offsets from `begin` up to, but not including, `end`.
struct OffsetSpan {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool operator==(const OffsetSpan&) const = default;
};

/// The offsets after `committed` that the metadata declares finished. The spans ascend, and none touch.
///
/// The result is empty for metadata that the partition's next owner must ignore: another program's, one that
/// was written for another offset, or one in which any known field is damaged.
std::vector<OffsetSpan> decode_finished_offsets(std::int64_t committed, std::string_view metadata);

}  // namespace tarry::sim
