#include "engine/core/delay/fixed_delay_policy.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/base/probe.hpp"

namespace tarry::core {

void FixedDelayPolicy::assigned(PartitionId id, const std::optional<Checkpoint>& start) {
  const Checkpoint stored = start.value_or(Checkpoint{});
  AssignedPartition& assigned = take(id, stored.failing);
  const TargetPartitionCounts placement{
      policy().pins_target_partitions ? stored.target_counts : std::vector<CountFromOffset>{},
      target_partitions_};
  partitions_.emplace(id, Partition{&assigned, PartitionBuffer{start}, placement});
  fence_.assigned(start);
  const auto [settled, present] = fence_.counts();
  if (present > 0 && (stored.settled != settled || fence_.is_up())) note_progress(assigned);
}

void FixedDelayPolicy::fetched(PartitionId id, Record record, Offset log_end, Now now) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) return;
  Partition& partition = found->second;
  AssignedPartition& assigned = *partition.assigned;
  const SendId send_id = assigned.send_id(record.offset);
  const WallTime due = trusted_timestamp(record, now.wall).value_or(now.wall) + policy().delay;
  PartitionBuffer::Entry* entry = partition.backlog.admit(std::move(record));
  count_probe(Probe::inherited_record_skipped, entry == nullptr);
  if (entry == nullptr) return;
  held_bytes_ += memory_footprint(*entry->record);

  if (policy().pins_target_partitions && partition.placement.follow(target_partitions_, log_end)) {
    note_progress(assigned);
    hurry_commit();  // Records are waiting for it.
  }
  entry->due = due;
  entry->sample = fence_.sample_for(send_id, entry->record, now.steady);
  dispatcher().add(send_id, entry->record, due);
  note_for_fence(assigned);
  if (partition.backlog.bytes() >= share()) stop_intake(partition, due, now);
}

void FixedDelayPolicy::stop_intake(Partition& partition, WallTime newest_due, Now now) {
  AssignedPartition& assigned = *partition.assigned;
  const bool waited = brimming_ && brimming_->id == assigned.id();
  brimming_.reset();
  if (!waited && newest_due <= now.wall && drains_in_bulk(partition)) {
    // One batch of the source can fill a share, and would then make a transaction by itself.
    if (transactional() && held_bytes_ < policy().hold_bytes / 2) return;
    count_probe(Probe::intake_held);
    brimming_ = {assigned.id(), now.steady + longest_hold};
  } else {
    set_paused(assigned, true);
  }
}

// A hold keeps every partition waiting, which is worth it only for many records with nothing in their way.
bool FixedDelayPolicy::drains_in_bulk(const Partition& partition) {
  constexpr std::size_t bulk = 256;
  const AssignedPartition& assigned = *partition.assigned;
  if (policy().dispatch.concurrency || assigned.paused || assigned.leaving || fence_.is_up() ||
      !dispatcher().failing(assigned.stream).empty())
    return false;
  // Those for the next transaction are not yet in flight.
  return (transactional() ? partition.backlog.unfinished().size()
                          : dispatcher().in_flight(assigned.stream)) >= bulk;
}

std::optional<Offset> FixedDelayPolicy::rewound(PartitionId id, Offset to) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end() || found->second.assigned->leaving) return std::nullopt;
  const Offset from = std::min(to, found->second.backlog.first_unfinished());
  lost(std::array{id});
  assigned(id, Checkpoint{from});
  return from;
}

void FixedDelayPolicy::caught_up(PartitionId id, Offset end) {
  const auto found = partitions_.find(id);
  if (found != partitions_.end() && found->second.backlog.skip_to(end))
    note_progress(*found->second.assigned);
}

void FixedDelayPolicy::surveyed(SourceState source_state, Now now) {
  const auto counts = fence_.counts();
  if (auto misplaced = fence_.surveyed(std::move(source_state), now.steady)) urge(std::move(*misplaced));
  for (auto& [id, partition] : partitions_) {
    if (fence_.counts() != counts) note_progress(*partition.assigned);
    dispatcher().reconsider(partition.assigned->stream, {{}, partition.reach});
  }
}

std::vector<PartitionStatus> FixedDelayPolicy::standing() const {
  std::vector<PartitionStatus> all;
  all.reserve(partitions_.size());
  for (const auto& [id, partition] : partitions_) {
    const PartitionBuffer& backlog = partition.backlog;
    all.push_back(
        {id, backlog.first_unfinished(), backlog.first_unfinished(), std::nullopt, backlog.bytes()});
    if (!backlog.unfinished().empty()) all.back().due = backlog.unfinished().begin()->second.due;
  }
  return all;
}

bool FixedDelayPolicy::lets_pass(AssignedPartition& assigned, Offset offset) {
  Partition& partition = partitions_.at(assigned.id());
  PartitionBuffer& backlog = partition.backlog;
  if (offset >= partition.reach) {
    if (offset >= backlog.reach() && backlog.worth_measuring()) backlog.measure_reach();
    extend_reach(partition);
    if (offset >= partition.reach) {
      if (backlog.changed_since_measuring()) note_progress(assigned);  // Each commit measures it.
      return false;
    }
  }
  if (policy().pins_target_partitions && !partition.placement.partitions_for(offset)) return false;

  PartitionBuffer::Entry& entry = backlog.at(offset);
  if (lane_is_held(assigned, *entry.record)) return false;
  if (!entry.sample) return true;
  if (fence_.clears(assigned.id(), *entry.record, *entry.sample)) {
    entry.sample.reset();
    return true;
  }
  if (!std::exchange(entry.fenced, true)) {
    count_probe(Probe::record_fenced, fence_.is_up());
    fence_.hurry();
    note_for_fence(assigned);
  }
  return false;
}

void FixedDelayPolicy::prepare(AssignedPartition& assigned, Send& send) {
  Partition& partition = partitions_.at(assigned.id());
  if (!send.given_up) send.partitions = partition.placement.partitions_for(send.id.offset);
  if (transactional()) partition.backlog.stage(send.id.offset);
}

WallTime FixedDelayPolicy::conclude(AssignedPartition& assigned, Offset offset, Disposition disposition,
                                    Now now) {
  Partition& partition = partitions_.at(assigned.id());
  PartitionBuffer::Entry& entry = partition.backlog.at(offset);
  const WallTime due = entry.due;
  const bool staged = std::exchange(entry.staged, false);
  if (is_final(disposition)) {
    if (!staged || disposition == Disposition::dropped) {
      note_progress(assigned);
      if (disposition != Disposition::delivered) hold_lane(assigned, *entry.record);
    }
    held_bytes_ -= memory_footprint(*entry.record);
    partition.backlog.finish(offset);
    extend_reach(partition);
  }
  if (brimming_ && brimming_->id == assigned.id() && partition.backlog.bytes() < share()) brimming_.reset();
  consider_refill(partition, now);
  return due;
}

bool FixedDelayPolicy::describe(AssignedPartition& assigned, Commit& commit, Now /*now*/) {
  Partition& partition = partitions_.at(assigned.id());
  partition.backlog.measure_reach();
  extend_reach(partition);
  Checkpoint& checkpoint = commit.checkpoints[assigned.id()] = partition.backlog.checkpoint();
  checkpoint.target_counts = partition.placement.begin_commit(checkpoint.offset);
  fence_.annotate(checkpoint, assigned.id(), partition.backlog, assigned.paused);
  return true;
}

void FixedDelayPolicy::committed(AssignedPartition& assigned, bool stored,
                                 std::span<const Offset> /*store_offsets*/) {
  if (!stored) return;
  Partition& partition = partitions_.at(assigned.id());
  partition.placement.commit_stored();
  if (policy().pins_target_partitions) dispatcher().reconsider(assigned.stream, {{}, partition.reach});
}

// Records in other partitions may be waiting to hear of each commit.
Duration FixedDelayPolicy::commit_gap() const { return policy().commit_interval / (fence_.is_up() ? 4 : 1); }

std::optional<Action> FixedDelayPolicy::next_background_request(Now now) {
  const std::optional<SteadyTime> time = partitions_.empty() ? std::nullopt : fence_.survey_time();
  if (!time || *time > now.steady) return std::nullopt;
  return fence_.start_survey(now.steady);
}

std::optional<Duration> FixedDelayPolicy::time_to_background_request(Now now) const {
  const std::optional<SteadyTime> time = partitions_.empty() ? std::nullopt : fence_.survey_time();
  std::optional<Duration> wait;
  if (time) wait = *time - now.steady;
  if (brimming_ && !takes_records(now)) wait = sooner(wait, brimming_->until - now.steady);
  return wait;
}

void FixedDelayPolicy::forgotten(PartitionId id) {
  if (const auto node = partitions_.extract(id)) held_bytes_ -= node.mapped().backlog.bytes();
  if (brimming_ && brimming_->id == id) brimming_.reset();
}

// Refilling at half leaves the other half to cover the time that the fetch takes. But if all that is left
// waits for records that keep failing, the half may never come.
void FixedDelayPolicy::consider_refill(Partition& partition, Now now) {
  const PartitionBuffer& backlog = partition.backlog;
  AssignedPartition& assigned = *partition.assigned;
  if (!assigned.paused || assigned.leaving || backlog.bytes() >= std::max<std::size_t>(share(), 1)) return;
  if (backlog.bytes() > share() / 2 &&
      (dispatcher().failing(assigned.stream).empty() || dispatcher().in_flight(assigned.stream) > 0 ||
       backlog.unfinished().rbegin()->second.due > now.wall)) {
    return;
  }
  set_paused(assigned, false);
}

void FixedDelayPolicy::extend_reach(Partition& partition) {
  const Offset before = std::exchange(partition.reach, partition.backlog.reach());
  dispatcher().reconsider(partition.assigned->stream, {before, partition.reach});
}

void FixedDelayPolicy::note_for_fence(AssignedPartition& assigned) {
  if (fence_.is_up() && !assigned.leaving) note_progress(assigned);
}

}  // namespace tarry::core
