// How the ExpansionGate publishes a partition's expansion progress, and reads that of the other partitions to
// decide whether a record may be sent.

#include <algorithm>

#include "engine/base/probe.hpp"
#include "engine/core/delay/expansion_gate.hpp"
#include "engine/formats/commit_metadata.hpp"

namespace tarry::core {
namespace {

constexpr Duration timestamp_resolution = std::chrono::milliseconds{1};

WallTime timestamp_or_epoch(const PackedRecord& record) { return record.timestamp().value_or(WallTime{}); }

}  // namespace

bool ExpansionGate::allows(PartitionId partition, const PackedRecord& record, const EndOffsets& end_offsets) {
  if (end_offsets.partitions == 0) return false;
  const bool allowed = placement_.is_known() ? earlier_homes_allow(partition, record, end_offsets)
                                             : all_partitions_allow(partition, record, end_offsets);
  refused_since_last_reply_ = refused_since_last_reply_ || !allowed;
  return allowed;
}

bool ExpansionGate::all_partitions_allow(PartitionId partition, const PackedRecord& record,
                                         const EndOffsets& end_offsets) const {
  const std::int32_t partitions = std::min(end_offsets.partitions, counts_.current);
  if (partitions <= counts_.settled) return true;
  const std::string_view key = record.key().value_or("");
  const auto place_in_a_tie = [&](PartitionId id) {
    return std::pair{placement_.guess_count(id, key, {counts_.settled, counts_.current}), id};
  };
  const auto own_place = place_in_a_tie(partition);
  for (std::int32_t other = 0; other < partitions; ++other) {
    if (PartitionId{other} != partition &&
        !has_finished_predecessors(static_cast<std::size_t>(other), record, end_offsets, partitions,
                                   own_place < place_in_a_tie(PartitionId{other})))
      return false;
  }
  return true;
}

bool ExpansionGate::earlier_homes_allow(PartitionId partition, const PackedRecord& record,
                                        const EndOffsets& end_offsets) const {
  const std::string_view key = record.key().value_or("");
  // The largest count under which the record can have been placed in this partition.
  std::int32_t placed_under = std::min(end_offsets.partitions, counts_.current);
  while (placed_under > counts_.settled && !placement_.is_home(partition, key, placed_under)) --placed_under;

  // A key can move back to an earlier home. If timestamps are equal, the home that it had first goes first.
  std::vector<PartitionId> homes;
  for (std::int32_t count = counts_.settled; count < placed_under; ++count) {
    const PartitionId home = placement_.home(key, count).value_or(partition);
    if (std::ranges::count(homes, home) > 0) continue;
    homes.push_back(home);
    if (home == partition) continue;
    const bool wins_ties = std::ranges::count(homes, partition) > 0;
    if (!has_finished_predecessors(static_cast<std::size_t>(home), record, end_offsets, placed_under,
                                   wins_ties))
      return false;
  }
  return true;
}

// Whether the checkpoint of `earlier_home` shows that it has no unfinished record that must precede this one.
bool ExpansionGate::has_finished_predecessors(std::size_t earlier_home, const PackedRecord& record,
                                              const EndOffsets& end_offsets, std::int32_t placed_under,
                                              bool wins_ties) const {
  if (earlier_home >= end_offsets.ends.size()) return true;  // They are of a deleted topic of the same name.
  const Checkpoint& checkpoint = checkpoints_.at(earlier_home);
  Offset end = end_offsets.ends.at(earlier_home);
  if (final_end_offsets_) end = std::min(end, final_end_offsets_->ends.at(earlier_home));
  if (checkpoint.offset >= end) return true;
  if (!checkpoint.expansion || checkpoint.settled_count == 0 ||
      checkpoint.expansion->partitions < placed_under) {
    return false;
  }

  const ExpansionProgress& progress = *checkpoint.expansion;
  // Its owner trusts a partitioner that has been ruled out here, and will soon learn that.
  if (!placement_.is_known() && !progress.covers_all_keys()) return false;
  const WallTime timestamp = timestamp_or_epoch(record);
  const std::string_view key = record.key().value_or("");
  if (const auto first = progress.unfinished_keys.find(tag_of(key));
      first != progress.unfinished_keys.end()) {
    return timestamp < first->second || (timestamp == first->second && wins_ties);
  }
  const Counts owners_counts{checkpoint.settled_count, progress.partitions};
  const auto& [finished_below, rest_acknowledged_after] =
      progress.key_classes.at(key_class_of(static_cast<PartitionId>(earlier_home), key, owners_counts));
  if (finished_below >= end) return true;
  const bool is_older_than_the_rest = rest_acknowledged_after && timestamp <= *rest_acknowledged_after;
  count_probe(Probe::gate_passed_by_timestamp, is_older_than_the_rest);
  return is_older_than_the_rest;
}

void ExpansionGate::fill_checkpoint(Checkpoint& checkpoint, PartitionId partition,
                                    const PartitionBuffer& buffer, bool paused,
                                    formats::MetadataLimit limit) const {
  if (!is_enabled()) return;
  checkpoint.settled_count = counts_.settled;
  if (is_active()) checkpoint.expansion = progress_of(partition, buffer, paused, limit);
}

ExpansionProgress ExpansionGate::progress_of(PartitionId partition, const PartitionBuffer& buffer,
                                             bool paused, formats::MetadataLimit limit) const {
  ExpansionProgress progress{.partitions = counts_.current, .candidates = placement_.candidates()};
  std::array<std::size_t, 3> keys_listed{};
  // The records that follow a record in its partition were acknowledged after its timestamp. Within the same
  // millisecond that proves nothing. So the bound is a millisecond less, unless the record is itself waiting
  // at the gate, where a tie could otherwise be a deadlock.
  WallTime acknowledged_after{};
  const auto end_open_classes_at = [&](Offset offset, bool cannot_advance) {
    for (KeyClassProgress& key_class : progress.key_classes) {
      if (key_class.rest_acknowledged_after) continue;
      key_class = {offset, cannot_advance ? std::optional{acknowledged_after} : std::nullopt};
    }
    if (progress.covers_all_keys()) progress.key_classes.fill(progress.key_classes.front());
    return progress;
  };
  const Offset send_limit = buffer.send_limit();
  for (const PartitionBuffer::Entry& entry : buffer.unfinished()) {
    if (entry.in_transaction) continue;
    const PackedRecord& record = *entry.record;
    const Duration margin = entry.gated ? Duration::zero() : timestamp_resolution;
    acknowledged_after = std::max(acknowledged_after, timestamp_or_epoch(record) - margin);
    if (entry.offset >= send_limit) return end_open_classes_at(entry.offset, true);
    const BytesView key = record.key();
    if (!key) continue;
    const std::size_t index = key_class_of(partition, *key, counts_);
    KeyClassProgress& key_class = progress.key_classes.at(index);
    if (key_class.rest_acknowledged_after || !moves_away_from(partition, *key) ||
        progress.unfinished_keys.contains(tag_of(*key))) {
      continue;
    }
    if (keys_listed.at(index)++ < limit.unfinished_keys(index)) {
      progress.unfinished_keys.emplace(tag_of(*key), timestamp_or_epoch(record));
    } else {
      key_class = {entry.offset, acknowledged_after};
    }
  }
  return end_open_classes_at(buffer.next_to_fetch(), paused);
}

// The index in `ExpansionProgress::key_classes`.
std::size_t ExpansionGate::key_class_of(PartitionId partition, std::string_view key, Counts counts) const {
  if (!placement_.is_known() || placement_.is_home(partition, key, counts.settled)) return 0;
  return placement_.is_home(partition, key, counts.current) ? 1 : 2;
}

// Whether the partition is the key's home under some count that may have been in use, and not under the next.
bool ExpansionGate::moves_away_from(PartitionId partition, std::string_view key) const {
  if (!placement_.is_known()) return true;
  bool was_home = false;
  for (std::int32_t count = counts_.settled; count <= counts_.current; ++count) {
    const bool home = placement_.is_home(partition, key, count);
    if (was_home && !home) return true;
    was_home = home;
  }
  return false;
}

}  // namespace tarry::core
