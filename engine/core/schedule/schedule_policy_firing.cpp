// What the SchedulePolicy does as time passes: load and fire schedules, ask for end offsets, and limit
// memory.

#include <algorithm>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/core/schedule/schedule_policy.hpp"

namespace tarry::core {

void SchedulePolicy::advance(Now now) {
  if (!next_restore_.store_assignments.empty())
    route_.push_urgent(BackgroundRequest{std::exchange(next_restore_, {})});
  if (std::exchange(needs_advance_, false) || (advance_at_ && now.wall >= *advance_at_)) {
    advance_at_.reset();
    end_offset_timer_.clear_due_times();
    pending_write_bytes_ = 0;
    for (auto& [id, partition] : partitions_) {
      partition.counted_write_bytes = partition.schedules.pending_writes().bytes();
      pending_write_bytes_ += partition.counted_write_bytes;
    }
    for (auto& [id, partition] : partitions_) advance_partition(partition, now);
    advance_cancel_scan(now);
    for (auto& [id, partition] : partitions_) {
      AssignedPartition& assigned = *partition.assigned;
      if (!assigned.is_revoking() && !assigned.has_commit_in_flight() && has_outdated_scan_offsets(partition))
        route_.mark_dirty(assigned);
    }
  }
  if (std::optional<BackgroundRequest> request = cancel_scan_.take_request())
    route_.push_urgent(std::move(*request));
  recall_cancelled_sends(now);
}

std::optional<Action> SchedulePolicy::next_request(Now now) {
  const std::optional<Duration> wait = end_offset_timer_.time_to_request(now);
  if (partitions_.empty() || !wait || *wait > Duration::zero()) return std::nullopt;
  const bool needs_all_partitions = end_offset_timer_.start_request(now) || cancel_scan_.is_active();
  ListEndOffsets request{needs_all_partitions ? 0 : cancel_scan_.partitions(), {}};
  for (auto& [id, partition] : partitions_) {
    partition.in_end_offsets_request = true;
    request.partitions.push_back(id);
  }
  return BackgroundRequest{std::move(request)};
}

std::optional<Duration> SchedulePolicy::time_to_next_work(Now now) const {
  if (partitions_.empty()) return std::nullopt;
  std::optional<Duration> wait = end_offset_timer_.time_to_request(now);
  if (recall_at_) wait = sooner(wait, *recall_at_ - now.steady);
  return advance_at_ ? sooner(wait, *advance_at_ - now.wall) : wait;
}

void SchedulePolicy::advance_partition(Partition& partition, Now now) {
  AssignedPartition& assigned = *partition.assigned;
  if (assigned.is_revoking()) return;
  if (assigned.state == PartitionState::active) {
    partition.catch_up.advance([&](Offset end) { return partition.next_to_fetch >= end; });
    adopt_target_count(partition, now);
    fire_due_schedules(partition, now);
    if (!partition.schedules.expedited().empty()) fire_expedited_schedules(partition, now);
    if (const auto time = partition.schedules.next_work_at(now.wall)) {
      advance_at_ = std::min(advance_at_.value_or(*time), *time);
    }
    const WallTime covered = end_offset_timer_.latest_due_covered(end_offset_timer_.requested_at(), now);
    if (const auto due = partition.schedules.first_due_after(covered)) end_offset_timer_.add_due_time(*due);
  }
  limit_memory(partition, now);
}

// Schedules leave in order of due time, so no source offset divides those that may have been tried from the
// rest. A new count must wait for a moment at which no owner can have tried any pending schedule.
void SchedulePolicy::adopt_target_count(Partition& partition, Now now) {
  if (target_partitions_ == 0) return;
  const ScheduleEntry* first = partition.schedules.first_in_line();
  const bool none_tried = partition.catch_up.read_watermark() && partition.schedules.sending_count() == 0 &&
                          (first == nullptr || first->key.due > now.wall);
  if ((none_tried || partition.target_counts.empty()) &&
      partition.target_counts.update(target_partitions_, {})) {
    route_.mark_dirty(*partition.assigned);
    route_.commit_soon();
  }
}

// A commit frees the memory of the pending writes. So a full budget first stops polling for a moment, and
// pauses partitions only if it stays full.
void SchedulePolicy::limit_memory(Partition& partition, Now now) {
  const std::size_t pooled_budget = write_budget() * partitions_.size();
  const std::size_t write_bytes = partition.schedules.pending_writes().bytes();
  pending_write_bytes_ += write_bytes - std::exchange(partition.counted_write_bytes, write_bytes);
  if (pending_write_bytes_ > pooled_budget / 2) route_.commit_soon();
  PollBackoff& backoff = route_.poll_backoff();
  if (pending_write_bytes_ < pooled_budget) {
    backoff.end();
  } else {
    backoff.start(now.steady);
  }
  const bool stays_full = backoff.has_timed_out(now.steady) && write_bytes > 0;
  route_.set_paused(*partition.assigned,
                    stays_full || partition.bytes_fetched_while_restoring >= write_budget());
}

bool SchedulePolicy::has_read_cancels(const Partition& partition, const ScheduleEntry& entry, WallTime due,
                                      Now now) const {
  const auto covers = [&](std::optional<Now> watermark) {
    return watermark && due <= end_offset_timer_.latest_due_covered(*watermark, now);
  };
  const bool needs_scan = entry.cancel_key != no_cancel_key && cancel_scan_.is_active();
  return covers(partition.catch_up.read_watermark()) &&
         (!needs_scan || covers(cancel_scan_.read_watermark()));
}

void SchedulePolicy::fire_due_schedules(Partition& partition, Now now) {
  PartitionSchedules& schedules = partition.schedules;
  for (;;) {
    if (std::vector<ScheduleEntry> entries = schedules.start_loading(now.wall, loaded_budget());
        !entries.empty()) {
      route_.push_urgent(BackgroundRequest{Load{partition.store_assignment, std::move(entries)}});
    }
    // Every schedule whose tombstone is unwritten would be repeated after a crash, so their number is
    // limited.
    if (schedules.pending_writes().tombstone_bytes() >= write_budget()) return;
    std::optional<PartitionSchedules::LoadedSchedule> due = schedules.next_due(now.wall, loaded_budget());
    if (!due || !has_read_cancels(partition, due->entry, due->entry.key.due, now)) return;
    fire(partition, std::move(*due), now);
  }
}

// The headers are parsed again, because the route's settings may have changed while the record was in the
// store.
void SchedulePolicy::fire(Partition& partition, PartitionSchedules::LoadedSchedule schedule, Now now) {
  PartitionSchedules& schedules = partition.schedules;
  AssignedPartition& assigned = *partition.assigned;
  const ScheduleEntry entry = schedule.entry;
  TARRY_ASSERT(entry.key.due <= now.wall || schedules.expedited().contains(entry.key));
  const SendId send_id = assigned.send_id(entry.key.offset);
  const Record record = schedule.record->unpack();
  formats::ScheduleRequest request = header_format_.read(record);
  if (request.is_cancel && entry.key.due != Timestamp{})
    request.parse_error = "it was stored under another `schedule`";
  const bool unreadable = !request.parse_error.empty();
  if (!unreadable && (request.is_cancel || request.due != entry.key.due)) {
    reschedule(partition, std::move(schedule), request, now);
    return;
  }
  const bool skipped = unreadable && is_skipped(partition, entry.key);
  if (unreadable && !skipped)
    route_.push_urgent(ScheduleEvent{ScheduleEvent::Kind::unreadable, send_id, request.parse_error});
  // The dispatcher carries out a skip, whichever kind it is.
  const GiveUp on_give_up = skipped ? GiveUp::dead_letter : route_.settings().dispatch.on_give_up;
  if (unreadable && on_give_up == GiveUp::block) {
    schedules.block(entry);
  } else if (unreadable && on_give_up == GiveUp::drop) {
    schedules.remove(entry.key);
    route_.mark_dirty(assigned);
  } else {
    const bool unchanged = unreadable || !header_format_.rewrite;
    auto outgoing = unchanged ? schedule.record : pack(header_format_.rewrite(record));
    schedules.start_sending({std::move(schedule), outgoing, request.topic, unreadable});
    route_.enqueue(send_id, std::move(outgoing), std::min<WallTime>(entry.key.due, now.wall),
                   request.parse_error, request.topic);
  }
}

// For a stored record that now parses differently. Records that were unreadable sort first, by offset. So all
// of them are parsed again, and their cancels applied, before any of them fires.
void SchedulePolicy::reschedule(Partition& partition, PartitionSchedules::LoadedSchedule schedule,
                                const formats::ScheduleRequest& request, Now now) {
  ScheduleEntry& entry = schedule.entry;
  partition.schedules.remove(entry.key);
  route_.mark_dirty(*partition.assigned);
  entry.key.due = request.due;
  entry.cancel_key = request.cancel_key;
  if (entry.cancel_key != no_cancel_key) {
    for (const ScheduleKey& key : partition.schedules.with_cancel_key(entry.cancel_key)) {
      if (key.offset < entry.key.offset) cancel(partition, key, now);
    }
  }
  if (!request.is_cancel)
    partition.schedules.add(entry, std::move(schedule.record), now.wall, loaded_budget());
}

}  // namespace tarry::core
