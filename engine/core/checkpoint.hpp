#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "engine/core/hash.hpp"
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

/// How far a partition has got with one class of the records whose keys move on.
struct Front {
  Offset cleared{};  ///< Below this they are all finished, but for the keys that are waiting.
  /// Only while `cleared` cannot advance: whatever lies beyond it was acknowledged after this.
  std::optional<WallTime> passed{};

  bool operator==(const Front&) const = default;
};

/// What a partition's owner tells the others while the source's growth has not settled. See Fence.
struct Mark {
  std::int32_t partitions = 0;  ///< As many as the owner knew of.
  /// For the keys that are at home here under the settled count, else under the present one, and the rest.
  /// Counts in between were seldom in use, so the last class is mostly empty, and holds nobody up.
  std::array<Front, 3> fronts{};
  /// The timestamp of each waiting key's first unfinished record.
  std::map<KeyTag, WallTime> waiting{};

  bool operator==(const Mark&) const = default;
};

/// One record's failures so far.
struct Failures {
  WallTime since{};
  std::int64_t count = 0;

  bool operator==(const Failures&) const = default;
};

/// What is committed for a partition: all that its next owner needs in order to go on where this one stopped.
struct Checkpoint {
  Offset offset;                        ///< The lowest unfinished offset.
  std::vector<OffsetRange> finished{};  ///< Beyond `offset`; ascending, and none touches another.
  std::vector<Layout> layouts{};        ///< Ascending. Only under partition order.
  /// Under key order, a partition count of the source such that no record placed by a smaller one is
  /// unfinished, in any partition. Otherwise 0.
  std::int32_t settled = 0;
  std::optional<Mark> mark{};
  std::map<Offset, Failures> failing{};

  bool operator==(const Checkpoint&) const = default;
};

}  // namespace tarry::core
