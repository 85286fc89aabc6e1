#include "engine/core/forwarder.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/core/probe.hpp"

namespace tarry::core {

void Forwarder::assigned(PartitionId id, const std::optional<Checkpoint>& start) {
  const Checkpoint stored = start.value_or(Checkpoint{});
  Tenure& tenure = take(id, stored.failing);
  const Placement placement{policy().pins_placement ? stored.layouts : std::vector<Layout>{},
                            target_partitions_};
  partitions_.emplace(id, Partition{&tenure, Backlog{start}, placement});
  fence_.assigned(start);
  const auto [settled, present] = fence_.counts();
  if (present > 0 && (stored.settled != settled || fence_.is_up())) note_progress(tenure);
}

void Forwarder::fetched(PartitionId id, Record record, Offset log_end, Now now) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) return;
  Partition& partition = found->second;
  Tenure& tenure = *partition.tenure;
  const Ticket ticket = tenure.ticket(record.offset);
  const WallTime due = believable_timestamp(record, now.wall).value_or(now.wall) + policy().delay;
  Backlog::Entry* entry = partition.backlog.admit(std::move(record));
  count(Probe::inherited_record_skipped, entry == nullptr);
  if (entry == nullptr) return;
  held_bytes_ += footprint(*entry->record);

  if (policy().pins_placement && partition.placement.follow(target_partitions_, log_end)) {
    note_progress(tenure);
    hurry_commit();  // Records are waiting for it.
  }
  entry->due = due;
  entry->sample = fence_.sample_for(ticket, entry->record, now.steady);
  dispatcher().add(ticket, entry->record, due);
  note_for_fence(tenure);
  if (partition.backlog.bytes() >= share()) stop_intake(partition, due, now);
}

void Forwarder::stop_intake(Partition& partition, WallTime newest_due, Now now) {
  Tenure& tenure = *partition.tenure;
  const bool waited = brimming_ && brimming_->id == tenure.id();
  brimming_.reset();
  if (!waited && newest_due <= now.wall && drains_in_bulk(partition)) {
    // One batch of the source can fill a share, and would then make a transaction by itself.
    if (transactional() && held_bytes_ < policy().hold_bytes / 2) return;
    count(Probe::intake_held);
    brimming_ = {tenure.id(), now.steady + longest_hold};
  } else {
    set_paused(tenure, true);
  }
}

// A hold keeps every partition waiting, which is worth it only for many records with nothing in their way.
bool Forwarder::drains_in_bulk(const Partition& partition) {
  constexpr std::size_t bulk = 256;
  const Tenure& tenure = *partition.tenure;
  if (policy().dispatch.concurrency || tenure.paused || tenure.leaving || fence_.is_up() ||
      !dispatcher().failing(tenure.stream).empty())
    return false;
  // Those for the next transaction are not yet in flight.
  return (transactional() ? partition.backlog.unfinished().size() : dispatcher().in_flight(tenure.stream)) >=
         bulk;
}

std::optional<Offset> Forwarder::rewound(PartitionId id, Offset to) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end() || found->second.tenure->leaving) return std::nullopt;
  const Offset from = std::min(to, found->second.backlog.first_unfinished());
  lost(std::array{id});
  assigned(id, Checkpoint{from});
  return from;
}

void Forwarder::caught_up(PartitionId id, Offset end) {
  const auto found = partitions_.find(id);
  if (found != partitions_.end() && found->second.backlog.skip_to(end)) note_progress(*found->second.tenure);
}

void Forwarder::surveyed(Census census, Now now) {
  const auto counts = fence_.counts();
  if (auto misplaced = fence_.surveyed(std::move(census), now.steady)) urge(std::move(*misplaced));
  for (auto& [id, partition] : partitions_) {
    if (fence_.counts() != counts) note_progress(*partition.tenure);
    dispatcher().reconsider(partition.tenure->stream, {{}, partition.reach});
  }
}

std::vector<Standing> Forwarder::standing() const {
  std::vector<Standing> all;
  all.reserve(partitions_.size());
  for (const auto& [id, partition] : partitions_) {
    const Backlog& backlog = partition.backlog;
    all.push_back(
        {id, backlog.first_unfinished(), backlog.first_unfinished(), std::nullopt, backlog.bytes()});
    if (!backlog.unfinished().empty()) all.back().due = backlog.unfinished().begin()->second.due;
  }
  return all;
}

bool Forwarder::lets_pass(Tenure& tenure, Offset offset) {
  Partition& partition = partitions_.at(tenure.id());
  Backlog& backlog = partition.backlog;
  if (offset >= partition.reach) {
    if (offset >= backlog.reach() && backlog.worth_measuring()) backlog.measure_reach();
    extend_reach(partition);
    if (offset >= partition.reach) {
      if (backlog.changed_since_measuring()) note_progress(tenure);  // Each commit measures it.
      return false;
    }
  }
  if (policy().pins_placement && !partition.placement.partitions_for(offset)) return false;

  Backlog::Entry& entry = backlog.at(offset);
  if (lane_is_held(tenure, *entry.record)) return false;
  if (!entry.sample) return true;
  if (fence_.clears(tenure.id(), *entry.record, *entry.sample)) {
    entry.sample.reset();
    return true;
  }
  if (!std::exchange(entry.fenced, true)) {
    count(Probe::record_fenced, fence_.is_up());
    fence_.hurry();
    note_for_fence(tenure);
  }
  return false;
}

void Forwarder::prepare(Tenure& tenure, Send& send) {
  Partition& partition = partitions_.at(tenure.id());
  if (!send.given_up) send.partitions = partition.placement.partitions_for(send.ticket.offset);
  if (transactional()) partition.backlog.stage(send.ticket.offset);
}

WallTime Forwarder::conclude(Tenure& tenure, Offset offset, Fate fate, Now now) {
  Partition& partition = partitions_.at(tenure.id());
  Backlog::Entry& entry = partition.backlog.at(offset);
  const WallTime due = entry.due;
  const bool staged = std::exchange(entry.staged, false);
  if (is_final(fate)) {
    if (!staged || fate == Fate::dropped) {
      note_progress(tenure);
      if (fate != Fate::delivered) hold_lane(tenure, *entry.record);
    }
    held_bytes_ -= footprint(*entry.record);
    partition.backlog.finish(offset);
    extend_reach(partition);
  }
  if (brimming_ && brimming_->id == tenure.id() && partition.backlog.bytes() < share()) brimming_.reset();
  consider_refill(partition, now);
  return due;
}

bool Forwarder::describe(Tenure& tenure, Commit& commit, Now /*now*/) {
  Partition& partition = partitions_.at(tenure.id());
  partition.backlog.measure_reach();
  extend_reach(partition);
  Checkpoint& checkpoint = commit.checkpoints[tenure.id()] = partition.backlog.checkpoint();
  checkpoint.layouts = partition.placement.begin_commit(checkpoint.offset);
  fence_.annotate(checkpoint, tenure.id(), partition.backlog, tenure.paused);
  return true;
}

void Forwarder::committed(Tenure& tenure, bool stored, std::span<const Offset> /*places*/) {
  if (!stored) return;
  Partition& partition = partitions_.at(tenure.id());
  partition.placement.commit_stored();
  if (policy().pins_placement) dispatcher().reconsider(tenure.stream, {{}, partition.reach});
}

// Records in other partitions may be waiting to hear of each commit.
Duration Forwarder::commit_gap() const { return policy().commit_interval / (fence_.is_up() ? 4 : 1); }

std::optional<Action> Forwarder::next_errand(Now now) {
  const std::optional<SteadyTime> time = partitions_.empty() ? std::nullopt : fence_.survey_time();
  if (!time || *time > now.steady) return std::nullopt;
  return fence_.start_survey(now.steady);
}

std::optional<Duration> Forwarder::time_to_errand(Now now) const {
  const std::optional<SteadyTime> time = partitions_.empty() ? std::nullopt : fence_.survey_time();
  std::optional<Duration> wait;
  if (time) wait = *time - now.steady;
  if (brimming_ && !takes_records(now)) wait = sooner(wait, brimming_->until - now.steady);
  return wait;
}

void Forwarder::forgotten(PartitionId id) {
  if (const auto node = partitions_.extract(id)) held_bytes_ -= node.mapped().backlog.bytes();
  if (brimming_ && brimming_->id == id) brimming_.reset();
}

// Refilling at half leaves the other half to cover the time that the fetch takes. But if all that is left
// waits for records that keep failing, the half may never come.
void Forwarder::consider_refill(Partition& partition, Now now) {
  const Backlog& backlog = partition.backlog;
  Tenure& tenure = *partition.tenure;
  if (!tenure.paused || tenure.leaving || backlog.bytes() >= std::max<std::size_t>(share(), 1)) return;
  if (backlog.bytes() > share() / 2 &&
      (dispatcher().failing(tenure.stream).empty() || dispatcher().in_flight(tenure.stream) > 0 ||
       backlog.unfinished().rbegin()->second.due > now.wall)) {
    return;
  }
  set_paused(tenure, false);
}

void Forwarder::extend_reach(Partition& partition) {
  const Offset before = std::exchange(partition.reach, partition.backlog.reach());
  dispatcher().reconsider(partition.tenure->stream, {before, partition.reach});
}

void Forwarder::note_for_fence(Tenure& tenure) {
  if (fence_.is_up() && !tenure.leaving) note_progress(tenure);
}

}  // namespace tarry::core
