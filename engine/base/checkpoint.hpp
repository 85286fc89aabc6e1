#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "engine/base/command.hpp"
#include "engine/base/hash.hpp"
#include "engine/base/types.hpp"

// What a route commits for a partition. formats/commit_metadata.hpp turns it into text and back.
namespace tarry {

/// The offsets from `begin` up to, but not including, `end`.
struct OffsetRange {
  Offset begin;
  Offset end;

  bool operator==(const OffsetRange&) const = default;
};

inline constexpr OffsetRange all_offsets{{}, {std::numeric_limits<std::int64_t>::max()}};

/// Source records at or after `from` are spread over this many partitions of the target.
struct CountFromOffset {
  Offset from;
  std::int32_t partitions;

  bool operator==(const CountFromOffset&) const = default;
};

/// How far a partition's owner has got with the moved keys of one key class.
struct KeyClassProgress {
  /// Every record of those keys below this offset is finished, unless ExpansionProgress lists its key.
  Offset finished_below{};
  /// Set only while `finished_below` cannot advance, for example because the partition buffer is full. The
  /// records from `finished_below` on were acknowledged after this time.
  std::optional<WallTime> rest_acknowledged_after{};

  bool operator==(const KeyClassProgress&) const = default;
};

/// Some of a route's partitioners, with a bit for each.
using PartitionerSet = std::uint32_t;

inline bool is_single(PartitionerSet partitioners) { return std::has_single_bit(partitioners); }

/// What a partition's owner tells the other owners during an expansion of the source. See ExpansionGate.
struct ExpansionProgress {
  std::int32_t partitions = 0;  ///< The source's partition count, as far as the owner knew.
  /// The classes are: keys whose home is this partition under the settled count; other keys whose home it is
  /// under the current count; and the rest. The last class comes from counts between those two. They were
  /// seldom in use, so it is usually empty and delays nobody.
  std::array<KeyClassProgress, 3> key_classes{};
  /// The moved keys that still have unfinished records here, each with the timestamp of its first one.
  std::map<KeyTag, WallTime> unfinished_keys{};
  /// The partitioners that the owner has not ruled out, or nothing if the route names one. See KeyPlacement.
  std::optional<PartitionerSet> candidates{};

  /// Whether the owner counts every key as moved, since it does not know how keys are placed.
  [[nodiscard]] bool covers_all_keys() const { return candidates && !is_single(*candidates); }

  bool operator==(const ExpansionProgress&) const = default;
};

/// How often sending one record has failed, and when it first failed.
struct Failures {
  WallTime since{};
  std::int64_t count = 0;

  bool operator==(const Failures&) const = default;
};

/// A record that Kafka's producer is retrying by itself. The engine sees no failures of it.
struct UnansweredSend {
  Offset offset;
  WallTime since;

  bool operator==(const UnansweredSend&) const = default;
};

/// The partition of the store that holds a source partition's schedules.
struct StorePartition {
  std::int32_t partition = 0;
  /// Differs in every commit. If a commit's outcome is unknown, reading it back then shows whether it
  /// happened.
  std::int64_t serial = 0;

  bool operator==(const StorePartition&) const = default;
};

/// The position from which a partition's next owner continues the cancel scan. See CancelScan.
struct ScanOffsets {
  /// No pending schedule was placed under a smaller partition count of the source than this.
  std::int32_t settled_count = 0;
  /// The next offset to scan in each source partition. Partitions beyond the end of the list start at 0.
  std::vector<Offset> positions{};

  bool operator==(const ScanOffsets&) const = default;
};

/// The records below `end` had been read by this time.
struct ReadTime {
  Offset end;
  WallTime time;

  bool operator==(const ReadTime&) const = default;
};

/// Marks the schedules that an etf1 scheduler had passed over for good when the route took over its topic:
/// those below `end` that were due before `due_before`.
struct SkippedSchedules {
  Offset end;
  WallTime due_before;

  bool operator==(const SkippedSchedules&) const = default;
};

/// Kafka's count of a partition's changes of leader.
enum class LeaderEpoch : std::int32_t {};

/// A short hash of a topic's id. It tells the topic from an earlier one of the same name.
enum class TopicTag : std::int64_t {};

/// Everything that is committed for one partition. The next owner needs nothing else in order to continue.
struct Checkpoint {
  /// The lowest offset whose record is neither finished nor in the store.
  Offset offset;
  /// The finished records after `offset`. The ranges ascend, and no two touch.
  std::vector<OffsetRange> finished{};
  /// Only under partition order. The entries ascend. See TargetPartitionCounts.
  std::vector<CountFromOffset> target_counts{};
  /// Under key order, the source's settled partition count: every record that was placed under a smaller
  /// count is finished, in all partitions. Otherwise 0.
  std::int32_t settled_count = 0;
  /// Only while the expansion gate is active.
  std::optional<ExpansionProgress> expansion{};
  /// The records that are being retried.
  std::map<Offset, Failures> failing{};
  /// Only on a schedule route.
  std::optional<StorePartition> store_partition{};
  /// Only on a schedule route.
  std::optional<ScanOffsets> scan_offsets{};
  /// Not zero while the owner is in a revocation and still has sends in flight. The owner then keeps
  /// committing, with a different value each time.
  std::int64_t drain_heartbeat = 0;
  /// The topic that the offsets belong to.
  std::optional<TopicTag> source{};
  /// That of the newest record that had been read.
  std::optional<LeaderEpoch> leader_epoch{};
  /// For the unfinished records whose delay counts from their first read. The entries ascend. See ReadTimes.
  std::vector<ReadTime> read_times{};
  /// Only on a schedule route, until `offset` has passed them.
  std::optional<SkippedSchedules> skipped_schedules{};
  /// Only if the route has ever been given a command.
  std::optional<CommandProgress> commands{};
  /// The last command that found its record unfinished, and acted on it.
  std::optional<CommandPosition> effective_command{};
  /// Only for `tarry status`.
  std::optional<UnansweredSend> unanswered{};

  bool operator==(const Checkpoint&) const = default;
};

/// The committed checkpoint of each partition, or nothing for a partition that has never been committed.
using Checkpoints = std::map<PartitionId, std::optional<Checkpoint>>;

/// How often a draining owner commits a new `Checkpoint::drain_heartbeat`.
inline constexpr Duration drain_heartbeat_interval = std::chrono::seconds{1};
/// How long a partition's next owner waits for a new one.
inline constexpr Duration drain_heartbeat_timeout = 3 * drain_heartbeat_interval;

/// No record below this offset is unfinished. On a schedule route, records in the store can have any offset.
inline Offset lowest_unfinished(const Checkpoint& checkpoint) {
  return checkpoint.store_partition ? Offset{} : checkpoint.offset;
}

/// Whether the checkpoint is past the record at this offset. On a schedule route it may then be in the store.
inline bool has_passed(const Checkpoint& checkpoint, Offset offset) {
  const auto holds = [&](OffsetRange range) { return range.begin <= offset && offset < range.end; };
  return offset < checkpoint.offset || std::ranges::any_of(checkpoint.finished, holds);
}

}  // namespace tarry
