// How a Scheduler takes records in and fires them.

#include "engine/core/schedule/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "engine/core/probe.hpp"

namespace tarry::core {

Scheduler::Scheduler(const Policy& policy, Dialect dialect, Duration grace)
    : Conductor{policy},
      dialect_{std::move(dialect)},
      cadence_{grace, policy.fence.recount_interval},
      watch_{policy.fence.settle},
      write_limit_{policy.hold_bytes} {}

void Scheduler::assigned(PartitionId id, const std::optional<Checkpoint>& start) {
  Checkpoint stored = start.value_or(Checkpoint{});
  Tenure& tenure = take(id, std::move(stored.failing));
  tenure.ready = false;
  const Holding holding{id, tenure.stream.second, stored.shelf.value_or(Shelf{}).partition};
  partitions_.emplace(id, Partition{.tenure = &tenure,
                                    .holding = holding,
                                    .stored = {.offset = stored.offset, .bookmarks = stored.bookmarks},
                                    .unread = stored.offset});
  unrestored_.holdings.push_back(holding);
  watch_.adopt(stored.bookmarks);
  cadence_.want_routine();
}

void Scheduler::restored(Restored restored, Now now) {
  Partition* partition = holder_of(restored.holding);
  if (partition == nullptr) return;
  count(Probe::schedule_restored, restored.agenda.size() > 0);
  partition->shard = Shard{std::move(restored.agenda)};
  partition->tenure->ready = true;
  partition->early_bytes = 0;
  for (const Sighting& sighting : watch_.kept()) apply(*partition, sighting);
  for (Record& record : std::exchange(partition->early, {})) admit(*partition, std::move(record), now);
  note_progress(*partition->tenure);
  stirred_ = true;
}

void Scheduler::fetched(PartitionId id, Record record, Offset /*log_end*/, Now now) {
  Partition* partition = staying(id);
  if (partition == nullptr || record.offset < partition->unread) return;
  partition->unread = record.offset + 1;
  if (partition->tenure->ready) {
    admit(*partition, std::move(record), now);
  } else {
    partition->early_bytes += footprint(record);
    partition->early.push_back(std::move(record));
  }
  note_progress(*partition->tenure);
  tend(*partition, now);
}

std::optional<Offset> Scheduler::rewound(PartitionId id, Offset to) {
  Partition* partition = staying(id);
  if (partition == nullptr) return std::nullopt;
  partition->unread = to;
  return to;
}

void Scheduler::caught_up(PartitionId id, Offset end) {
  Partition* partition = staying(id);
  if (partition == nullptr || end <= partition->unread) return;
  partition->unread = end;
  note_progress(*partition->tenure);
  stirred_ = true;
}

void Scheduler::loaded(Loaded loaded) {
  Partition* partition = holder_of(loaded.holding);
  const bool missing = !loaded.record;
  if (partition == nullptr || !partition->shard.loaded(loaded.rank, std::move(loaded.record))) return;
  count(Probe::schedule_loaded);
  if (missing) urge(Notice{Notice::Kind::missing, partition->tenure->ticket(loaded.rank.offset)});
  stirred_ = true;
}

void Scheduler::sounded(const Sounding& sounding, Now now) {
  const bool believed =
      sounding.partitions > 0 && !partitions_.empty() && watch_.sounded(sounding, cadence_.begun());
  cadence_.end(believed, now.steady);
  for (auto& [id, partition] : partitions_) {
    const auto end = sounding.ends.find(id);
    if (std::exchange(partition.sounding, false) && believed && end != sounding.ends.end())
      partition.pursuit.add(end->second, cadence_.begun());
  }
  stirred_ = true;
}

void Scheduler::sighted(const Sighted& sighted) {
  if (!watch_.sighted(sighted)) return;
  for (auto& [id, partition] : partitions_) {
    if (!partition.active()) continue;
    for (const Sighting& sighting : sighted.sightings) apply(partition, sighting);
  }
  stirred_ = true;
}

std::vector<Standing> Scheduler::standing() const {
  std::vector<Standing> all;
  all.reserve(partitions_.size());
  for (const auto& [id, partition] : partitions_) {
    const Shard& shard = partition.shard;
    const Offset done = partition.stored.offset;
    all.push_back({id, done, done, std::nullopt,
                   shard.held_bytes() + partition.early_bytes + partition.debt(), shard.size()});
    if (const Entry* head = shard.head(); head != nullptr && !partition.tenure->paused) {
      all.back().first = head->rank.offset;
      all.back().due = head->rank.due;
    }
  }
  return all;
}

void Scheduler::advance(Now now) {
  if (!unrestored_.holdings.empty()) urge(Errand{std::exchange(unrestored_, {})});
  if (std::exchange(stirred_, false) || (tend_at_ && now.wall >= *tend_at_)) {
    tend_at_.reset();
    cadence_.forget_wants();
    debt_ = 0;
    for (auto& [id, partition] : partitions_) debt_ += partition.counted_debt = partition.debt();
    for (auto& [id, partition] : partitions_) tend(partition, now);
    keep_watch(now);
  }
  if (std::optional<Look> order = watch_.take_order()) urge(Errand{std::move(*order)});
}

std::optional<Action> Scheduler::next_errand(Now now) {
  const std::optional<Duration> wait = cadence_.time_to_begin(now);
  if (partitions_.empty() || !wait || *wait > Duration::zero()) return std::nullopt;
  const bool whole = cadence_.begin(now.steady) || watch_.is_up();
  Sound sound{whole ? 0 : watch_.partitions(), {}};
  for (auto& [id, partition] : partitions_) {
    partition.sounding = true;
    sound.partitions.push_back(id);
  }
  return Errand{std::move(sound)};
}

std::optional<Duration> Scheduler::time_to_errand(Now now) const {
  if (partitions_.empty()) return std::nullopt;
  std::optional<Duration> wait = cadence_.time_to_begin(now);
  if (tend_at_) wait = sooner(wait, *tend_at_ - now.wall);
  if (full_since_ && !takes_records(now)) wait = sooner(wait, *full_since_ + longest_hold - now.steady);
  return wait;
}

void Scheduler::forgotten(PartitionId id) {
  partitions_.erase(id);
  if (partitions_.empty()) watch_.reset();
  stirred_ = true;
}

// One that is leaving takes in nothing more, so that its last commit comes to an end.
Scheduler::Partition* Scheduler::staying(PartitionId id) {
  const auto found = partitions_.find(id);
  return found == partitions_.end() || found->second.tenure->leaving ? nullptr : &found->second;
}

Scheduler::Partition* Scheduler::holder_of(const Holding& holding) {
  Partition* partition = staying(holding.partition);
  return partition != nullptr && partition->holding.epoch == holding.epoch ? partition : nullptr;
}

void Scheduler::admit(Partition& partition, Record record, Now now) {
  const Reading reading = dialect_.read(record);
  const Entry entry{.rank = {reading.due, record.offset, stamp_in(record)},
                    .name = reading.name,
                    .size = static_cast<std::uint32_t>(footprint(record))};
  if (entry.name != nameless) {
    const bool superseded = !reading.cancels && watch_.has_superseded(entry, partition.holding.partition);
    for (const Rank& rank : partition.shard.named(entry.name)) {
      if (rank != entry.rank || superseded) cancel(partition, rank);
    }
    if (superseded) {
      count(Probe::cancel_before_record);
      urge(Notice{Notice::Kind::cancelled, partition.tenure->ticket(record.offset)});
      return;
    }
  }
  if (!reading.cancels)
    partition.shard.add(entry, std::make_shared<const Record>(std::move(record)), now.wall, held_budget());
}

void Scheduler::apply(Partition& partition, const Sighting& sighting) {
  for (const Rank& rank : partition.shard.named(sighting.name)) {
    if (!supersedes(sighting, partition.holding.partition, rank.stamp)) continue;
    count(Probe::cancel_from_elsewhere);
    cancel(partition, rank);
  }
}

void Scheduler::cancel(Partition& partition, const Rank& rank) {
  partition.shard.remove(rank);
  dispatcher().pardon(partition.tenure->stream, rank.offset);
  note_progress(*partition.tenure);
  urge(Notice{Notice::Kind::cancelled, partition.tenure->ticket(rank.offset)});
}

void Scheduler::tend(Partition& partition, Now now) {
  Tenure& tenure = *partition.tenure;
  if (tenure.leaving) return;
  if (tenure.ready) {
    partition.pursuit.advance([&](Offset end) { return partition.unread >= end; });
    fire_due(partition, now);
    if (const auto time = partition.shard.next_change(now.wall))
      tend_at_ = std::min(tend_at_.value_or(*time), *time);
    if (const auto due = partition.shard.first_due_after(cadence_.covered(now))) cadence_.want_for(*due);
    const std::int32_t since = watch_.bookmarks().since;
    if (!tenure.committing && since != 0 && partition.stored.bookmarks.value_or(Bookmarks{}).since != since)
      note_progress(tenure);
  }
  regulate(partition, now);
}

void Scheduler::regulate(Partition& partition, Now now) {
  const std::size_t budget = debt_budget() * partitions_.size();
  debt_ += partition.debt() - std::exchange(partition.counted_debt, partition.debt());
  if (debt_ > budget / 2) hurry_commit();
  full_since_ = debt_ < budget ? std::nullopt : std::optional{full_since_.value_or(now.steady)};
  const bool stays_full = full_since_ && takes_records(now) && partition.debt() > 0;
  set_paused(*partition.tenure, stays_full || partition.early_bytes >= debt_budget());
}

void Scheduler::fire_due(Partition& partition, Now now) {
  Shard& shard = partition.shard;
  std::optional<SteadyTime> vouched = partition.pursuit.vouched();
  if (watch_.is_up()) vouched = std::min(vouched, watch_.vouched());
  for (;;) {
    if (std::vector<Entry> cold = shard.warm_up(now.wall, held_budget()); !cold.empty())
      urge(Errand{Load{partition.holding, std::move(cold)}});
    // While the store cannot be told what has ended, a crash would repeat ever more.
    if (!vouched || shard.debts().tombstone_bytes() >= debt_budget()) return;
    std::optional<Shard::Held> due =
        shard.next(std::min(now.wall, cadence_.covered_by(*vouched, now)), held_budget());
    if (!due) return;
    fire(partition, std::move(*due), now);
  }
}

// It is read afresh, since the route may have been changed while it was in the store.
void Scheduler::fire(Partition& partition, Shard::Held held, Now now) {
  Shard& shard = partition.shard;
  Tenure& tenure = *partition.tenure;
  const Entry entry = held.entry;
  const Ticket ticket = tenure.ticket(entry.rank.offset);
  Reading reading = dialect_.read(*held.record);
  if (reading.cancels && entry.rank.due != Timestamp{})
    reading.defect = "it was stored under another `schedule`";
  const bool defective = !reading.defect.empty();
  if (!defective && (reading.cancels || reading.due != entry.rank.due)) {
    readmit(partition, std::move(held), reading, now);
    return;
  }
  if (defective) urge(Notice{Notice::Kind::unreadable, ticket, reading.defect});
  if (const GiveUp remedy = policy().dispatch.on_give_up; defective && remedy == GiveUp::block) {
    shard.park(entry);
  } else if (defective && remedy == GiveUp::drop) {
    shard.remove(entry.rank);
    note_progress(tenure);
  } else {
    const bool as_it_came = defective || !dialect_.rewrite;
    auto outgoing = as_it_came ? held.record : std::make_shared<const Record>(dialect_.rewrite(*held.record));
    shard.fire({std::move(held), outgoing, std::move(reading.topic), defective});
    dispatcher().add(ticket, std::move(outgoing), entry.rank.due, reading.defect);
  }
}

// Those that were unreadable rank first and by offset, so all are read again before any of them fires.
void Scheduler::readmit(Partition& partition, Shard::Held held, const Reading& reading, Now now) {
  Entry& entry = held.entry;
  partition.shard.remove(entry.rank);
  note_progress(*partition.tenure);
  entry.rank.due = reading.due;
  entry.name = reading.name;
  if (entry.name != nameless) {
    for (const Rank& rank : partition.shard.named(entry.name)) {
      if (rank.offset < entry.rank.offset) cancel(partition, rank);
    }
  }
  if (!reading.cancels) partition.shard.add(entry, std::move(held.record), now.wall, held_budget());
}

void Scheduler::keep_watch(Now now) {
  if (!watch_.is_up()) return;
  std::optional<SteadyTime> vouched = now.steady;
  for (const auto& [id, partition] : partitions_) {
    if (!partition.tenure->leaving) vouched = std::min(vouched, partition.pursuit.vouched());
  }
  if (vouched) watch_.intake_passed(*vouched, now.steady);
  if (!watch_.settled()) return;
  std::size_t elders = 0;
  for (auto& [id, partition] : partitions_) {
    if (std::exchange(partition.marked_on_tour, watch_.tour()) != watch_.tour())
      partition.shard.mark_elders(partition.unread);
    elders += partition.shard.elders();
  }
  if (elders > 0) return;
  watch_.stand_down();
  stirred_ = true;
}

}  // namespace tarry::core
