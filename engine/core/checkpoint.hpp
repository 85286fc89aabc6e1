#pragma once

#include <array>
#include <cstdint>
#include <limits>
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

inline constexpr OffsetRange all_offsets{{}, {std::numeric_limits<std::int64_t>::max()}};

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

/// The partition of the store that holds a source partition's schedules.
struct Shelf {
  std::int32_t partition = 0;
  std::int64_t serial = 0;  ///< Tells this commit from every other.

  bool operator==(const Shelf&) const = default;
};

/// How far a partition's schedules have been held against the cancels in the other partitions. See Watch.
struct Bookmarks {
  std::int32_t since = 0;           ///< No pending record was placed by a smaller partition count.
  std::vector<Offset> positions{};  ///< By partition. Those left out are 0.

  bool operator==(const Bookmarks&) const = default;
};

/// What is committed for a partition: all that its next owner needs in order to go on where this one stopped.
struct Checkpoint {
  Offset offset;                        ///< The lowest that is neither finished nor in the store.
  std::vector<OffsetRange> finished{};  ///< Beyond `offset`; ascending, and none touches another.
  std::vector<Layout> layouts{};        ///< Ascending. Only under partition order.
  /// Under key order, a partition count of the source such that no record placed by a smaller one is
  /// unfinished, in any partition. Otherwise 0.
  std::int32_t settled = 0;
  std::optional<Mark> mark{};
  std::map<Offset, Failures> failing{};
  std::optional<Shelf> shelf{};  ///< This and the bookmarks are for schedule routes.
  std::optional<Bookmarks> bookmarks{};
  /// Not zero if its owner is still waiting for sends, and will commit again. It then differs each time.
  std::int64_t lingering = 0;

  bool operator==(const Checkpoint&) const = default;
};

/// How often an owner says that it is `lingering`. One that falls silent for several times as long is gone.
inline constexpr Duration lingering_interval = std::chrono::seconds{1};

inline Offset lowest_unfinished(const Checkpoint& checkpoint) {
  return checkpoint.shelf ? Offset{} : checkpoint.offset;
}

}  // namespace tarry::core
