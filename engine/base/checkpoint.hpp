#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "engine/base/hash.hpp"
#include "engine/base/types.hpp"

namespace tarry {

/// The offsets from `begin` up to, but without, `end`.
struct OffsetRange {
  Offset begin;
  Offset end;

  bool operator==(const OffsetRange&) const = default;
};

inline constexpr OffsetRange all_offsets{{}, {std::numeric_limits<std::int64_t>::max()}};

/// The records from an offset on are spread over this many partitions of the target.
struct CountFromOffset {
  Offset from;
  std::int32_t partitions;

  bool operator==(const CountFromOffset&) const = default;
};

/// How far a partition has got with one class of the records whose keys move on.
struct KeyClassProgress {
  Offset cleared{};  ///< Below this they are all finished, but for the keys that are waiting.
  /// Only while `cleared` cannot advance: whatever lies beyond it was acknowledged after this.
  std::optional<WallTime> passed{};

  bool operator==(const KeyClassProgress&) const = default;
};

/// What a partition's owner tells the others while the source's growth has not settled. See ExpansionGate.
struct ExpansionProgress {
  std::int32_t partitions = 0;  ///< As many as the owner knew of.
  /// For the keys that are at home here under the settled count, else under the present one, and the rest.
  /// Counts in between were seldom in use, so the last class is mostly empty, and holds nobody up.
  std::array<KeyClassProgress, 3> key_classes{};
  /// The timestamp of each waiting key's first unfinished record.
  std::map<KeyTag, WallTime> waiting{};

  bool operator==(const ExpansionProgress&) const = default;
};

/// One record's failures so far.
struct Failures {
  WallTime since{};
  std::int64_t count = 0;

  bool operator==(const Failures&) const = default;
};

/// The partition of the store that holds a source partition's schedules.
struct StorePartition {
  std::int32_t partition = 0;
  std::int64_t serial = 0;  ///< Tells this commit from every other.

  bool operator==(const StorePartition&) const = default;
};

/// How far a partition's schedules have been held against the cancels in the other partitions. See
/// CancelScan.
struct ScanOffsets {
  std::int32_t since = 0;           ///< No pending record was placed by a smaller partition count.
  std::vector<Offset> positions{};  ///< By partition. Those left out are 0.

  bool operator==(const ScanOffsets&) const = default;
};

/// What is committed for a partition: all that its next owner needs in order to go on where this one stopped.
struct Checkpoint {
  Offset offset;                                 ///< The lowest that is neither finished nor in the store.
  std::vector<OffsetRange> finished{};           ///< Beyond `offset`; ascending, and none touches another.
  std::vector<CountFromOffset> target_counts{};  ///< Ascending. Only under partition order.
  /// Under key order, a partition count of the source such that no record placed by a smaller one is
  /// unfinished, in any partition. Otherwise 0.
  std::int32_t settled = 0;
  std::optional<ExpansionProgress> expansion{};
  std::map<Offset, Failures> failing{};
  std::optional<StorePartition> store_partition{};  ///< This and the bookmarks are for schedule routes.
  std::optional<ScanOffsets> scan_offsets{};
  /// Not zero if its owner is still waiting for sends, and will commit again. It then differs each time.
  std::int64_t drain_heartbeat = 0;

  bool operator==(const Checkpoint&) const = default;
};

/// How often an owner says that it is `drain_heartbeat`. One that falls silent for several times as long is
/// gone.
inline constexpr Duration drain_heartbeat_interval = std::chrono::seconds{1};

inline Offset lowest_unfinished(const Checkpoint& checkpoint) {
  return checkpoint.store_partition ? Offset{} : checkpoint.offset;
}

}  // namespace tarry
