// How the SchedulePolicy takes in partitions, records and the replies to its requests.

#include "engine/core/schedule/schedule_policy.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/overloaded.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {

SchedulePolicy::SchedulePolicy(const PolicyContext& route, const ScheduleSettings& settings)
    : route_{route},
      header_format_{settings.header_format},
      end_offset_timer_{settings.grace, route.settings().expansion.recount_interval},
      cancel_scan_{route.settings().expansion.settle, settings.searches_all_partitions},
      commit_size_limit_{std::min(route.settings().memory_budget / 16, std::size_t{256} << 10U),
                         route.settings().memory_budget} {}

void SchedulePolicy::add_partition(AssignedPartition& assigned, const std::optional<Checkpoint>& checkpoint) {
  TARRY_ASSERT(checkpoint && checkpoint->store_partition);
  assigned.state = PartitionState::restoring;
  const StoreAssignment store_assignment{assigned.id(), assigned.key.second,
                                         checkpoint->store_partition->partition};
  const bool pins = route_.settings().pins_target_partitions;
  const TargetPartitionCounts target_counts{pins ? checkpoint->target_counts : std::vector<CountFromOffset>{},
                                            target_partitions_};
  partitions_.emplace(assigned.id(),
                      Partition{.assigned = &assigned,
                                .store_assignment = store_assignment,
                                .committed = {.offset = checkpoint->offset,
                                              .scan_offsets = checkpoint->scan_offsets,
                                              .skipped_schedules = checkpoint->skipped_schedules},
                                .next_to_fetch = checkpoint->offset,
                                .target_counts = target_counts});
  next_restore_.store_assignments.push_back(store_assignment);
  cancel_scan_.on_assigned(checkpoint->scan_offsets);
  end_offset_timer_.request_routine_soon();
}

void SchedulePolicy::remove_partition(PartitionId id) {
  partitions_.erase(id);
  if (partitions_.empty()) cancel_scan_.reset();
  needs_advance_ = true;
}

void SchedulePolicy::handle(Event& event, Now now) {
  std::visit(Overloaded{
                 [&](RecordFetched& fetched) { on_fetched(fetched, now); },
                 [&](PositionAdvanced& advanced) { on_position_advanced(advanced); },
                 [&](Restored& restored) { on_restored(restored, now); },
                 [&](Loaded& loaded) { on_loaded(loaded); },
                 [&](EndOffsetsResult& result) { on_end_offsets(result, now); },
                 [&](ScanResult& result) { on_scan_result(result, now); },
                 [&](LogTruncated& truncated) { on_log_truncated(truncated); },
                 [&](TargetPartitionsCounted& target) {
                   if (!route_.settings().pins_target_partitions) return;
                   target_partitions_ = std::max(target_partitions_, target.partitions);
                   needs_advance_ = true;
                 },
                 [](auto& /*not_for_this_policy*/) {},
             },
             event);
}

// A revoking partition takes in nothing more, so that its last commit can be complete.
SchedulePolicy::Partition* SchedulePolicy::find_unless_revoking(PartitionId id) {
  const auto found = partitions_.find(id);
  return found == partitions_.end() || found->second.assigned->is_revoking() ? nullptr : &found->second;
}

// Null if the reply is for an assignment that has ended.
SchedulePolicy::Partition* SchedulePolicy::find_owner(const StoreAssignment& store_assignment) {
  Partition* partition = find_unless_revoking(store_assignment.partition);
  if (partition == nullptr || partition->store_assignment.assignment != store_assignment.assignment)
    return nullptr;
  return partition;
}

void SchedulePolicy::on_fetched(RecordFetched& fetched, Now now) {
  Partition* partition = find_unless_revoking(fetched.partition);
  if (partition == nullptr) return;
  RecordPtr& record = fetched.record;
  if (record->offset() < partition->next_to_fetch) return;
  partition->next_to_fetch = record->offset() + 1;
  if (partition->assigned->state == PartitionState::active) {
    add_record(*partition, std::move(record), now);
  } else {
    partition->bytes_fetched_while_restoring += memory_footprint(*record);
    partition->fetched_while_restoring.push_back(std::move(record));
  }
  route_.mark_dirty(*partition->assigned);
  advance_partition(*partition, now);
}

void SchedulePolicy::on_position_advanced(const PositionAdvanced& advanced) {
  Partition* partition = find_unless_revoking(advanced.partition);
  if (partition == nullptr || advanced.position <= partition->next_to_fetch) return;
  partition->next_to_fetch = advanced.position;
  route_.mark_dirty(*partition->assigned);
  needs_advance_ = true;
}

void SchedulePolicy::on_log_truncated(const LogTruncated& truncated) {
  Partition& partition = partitions_.at(truncated.partition);
  partition.was_truncated = true;
  partition.next_to_fetch = truncated.offset;
  partition.catch_up = {};
  cancel_scan_.on_log_truncated(truncated.partition, truncated.offset);
  end_offset_timer_.request_routine_soon();
  route_.mark_dirty(*partition.assigned);
}

void SchedulePolicy::on_restored(Restored& restored, Now now) {
  Partition* partition = find_owner(restored.store_assignment);
  if (partition == nullptr) return;
  TARRY_ASSERT(partition->assigned->state == PartitionState::restoring);
  count_probe(Probe::schedule_restored, restored.index.size() > 0);
  partition->schedules = PartitionSchedules{std::move(restored.index)};
  partition->assigned->state = PartitionState::active;
  partition->bytes_fetched_while_restoring = 0;
  for (const FoundCancel& found : cancel_scan_.kept_cancels()) apply_found_cancel(*partition, found, now);
  for (const auto& [key, command] : partition->commands) apply(*partition, command, now);
  for (RecordPtr& record : std::exchange(partition->fetched_while_restoring, {})) {
    add_record(*partition, std::move(record), now);
  }
  route_.mark_dirty(*partition->assigned);
  needs_advance_ = true;
}

void SchedulePolicy::on_loaded(Loaded& loaded) {
  Partition* partition = find_owner(loaded.store_assignment);
  const bool missing = !loaded.record;
  if (partition == nullptr || !partition->schedules.on_loaded(loaded.key, loaded.record)) return;
  count_probe(Probe::schedule_loaded);
  if (missing) {
    route_.push_urgent(ScheduleEvent{ScheduleEvent::Kind::missing_from_store,
                                     partition->assigned->send_id(loaded.key.offset)});
  }
  needs_advance_ = true;
}

void SchedulePolicy::on_end_offsets(const EndOffsetsResult& result, Now now) {
  const Now requested_at = end_offset_timer_.requested_at();
  const bool usable =
      result.partitions > 0 && !partitions_.empty() && cancel_scan_.on_end_offsets(result, requested_at);
  end_offset_timer_.on_reply(usable, now.steady);
  bool is_complete = !cancel_scan_.is_active() || std::ssize(result.ends) == result.partitions;
  for (auto& [id, partition] : partitions_) {
    const auto end = result.ends.find(id);
    if (std::exchange(partition.in_end_offsets_request, false) && usable && end != result.ends.end()) {
      partition.catch_up.add(end->second, requested_at);
    }
    is_complete = is_complete && end != result.ends.end();
  }
  if (!is_complete) end_offset_timer_.retry_missing_partitions(now.steady);
  needs_advance_ = true;
}

void SchedulePolicy::add_record(Partition& partition, RecordPtr packed, Now now) {
  const Record record = packed->unpack();
  const formats::ScheduleRequest request = header_format_.read(record);
  const ScheduleEntry entry{.key = {request.due, record.offset, timestamp_of(record)},
                            .cancel_key = request.cancel_key,
                            .size = static_cast<std::uint32_t>(memory_footprint(record))};
  if (entry.cancel_key != no_cancel_key) {
    const bool already_cancelled =
        !request.is_cancel && cancel_scan_.has_cancel_for(entry, partition.assigned->id());
    // The record can be in the index already, if it was both restored and fetched.
    const std::vector<ScheduleKey> keys = partition.schedules.with_cancel_key(entry.cancel_key);
    if (request.is_cancel && keys.empty()) {
      route_.push_urgent(
          ScheduleEvent{ScheduleEvent::Kind::unmatched_cancel, partition.assigned->send_id(record.offset)});
    }
    for (const ScheduleKey& key : keys) {
      const bool replaces = key != entry.key && request.parse_error.empty();
      if (replaces || already_cancelled) cancel(partition, key, now);
    }
    if (already_cancelled) {
      count_probe(Probe::cancel_before_record);
      route_.push_urgent(
          ScheduleEvent{ScheduleEvent::Kind::cancelled, partition.assigned->send_id(record.offset)});
      return;
    }
  }
  if (request.is_cancel) return;
  if (const auto& skipped = partition.committed.skipped_schedules; skipped && request.parse_error.empty() &&
                                                                   record.offset < skipped->end &&
                                                                   request.due < skipped->due_before) {
    route_.push_urgent(
        ScheduleEvent{ScheduleEvent::Kind::skipped, partition.assigned->send_id(record.offset)});
    return;
  }
  if (partition.schedules.is_sending(entry.key)) return;  // It was read again after a truncation.
  partition.schedules.add(entry, std::move(packed), now.wall, loaded_budget());
  apply_commands(partition, entry.key, now);
}

PartitionStatus SchedulePolicy::status(PartitionId id) const {
  const Partition& partition = partitions_.at(id);
  const PartitionSchedules& schedules = partition.schedules;
  PartitionStatus status{.partition = id,
                         .needed_from = partition.committed.offset,
                         .next = partition.committed.offset,
                         .due = std::nullopt,
                         .buffered_bytes = schedules.bytes_in_memory() + schedules.pending_writes().bytes() +
                                           partition.bytes_fetched_while_restoring,
                         .pending_schedules = schedules.size(),
                         .dispatched_records = schedules.sending_count(),
                         .blocked_records = schedules.blocked_count()};
  if (const ScheduleEntry* first = schedules.first_in_line();
      first != nullptr && !partition.assigned->paused) {
    status.next = first->key.offset;
    status.due = first->key.due;
  }
  return status;
}

std::size_t SchedulePolicy::check_invariants() const {
  std::size_t records = 0;
  for (const auto& [id, partition] : partitions_) {
    records += partition.schedules.check_invariants();
    const PartitionState state = partition.assigned->state;
    TARRY_ASSERT(state != PartitionState::restoring || partition.schedules.size() == 0);
    TARRY_ASSERT(state != PartitionState::active || partition.fetched_while_restoring.empty());
    TARRY_ASSERT(partition.committed.offset <= partition.next_to_fetch || partition.was_truncated);
  }
  return records;
}

}  // namespace tarry::core
