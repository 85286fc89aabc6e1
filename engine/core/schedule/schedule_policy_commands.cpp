// How the SchedulePolicy cancels and fires the schedules that an operator names.

#include <algorithm>

#include "engine/base/probe.hpp"
#include "engine/core/schedule/schedule_policy.hpp"

namespace tarry::core {

// The schedule may have yet to be restored or fetched, so the command is kept.
void SchedulePolicy::on_command(const RouteCommand& command, Now now) {
  Partition* partition = find_unless_revoking(command.partition);
  if (partition == nullptr) return;
  partition->commands.emplace(command.record, command);
  if (partition->assigned->state == PartitionState::active) apply(*partition, command, now);
}

bool SchedulePolicy::stores(PartitionId id, const ScheduleKey& key) const {
  const PartitionSchedules& schedules = partitions_.at(id).schedules;
  return (schedules.is_pending(key) || schedules.is_sending(key)) && !schedules.is_in_transaction(key);
}

void SchedulePolicy::apply_commands(Partition& partition, const ScheduleKey& key, Now now) {
  for (auto [each, end] = partition.commands.equal_range(key); each != end; ++each)
    apply(partition, each->second, now);
}

void SchedulePolicy::apply(Partition& partition, const RouteCommand& command, Now now) {
  PartitionSchedules& schedules = partition.schedules;
  const ScheduleKey& key = command.record;
  if (!schedules.is_pending(key)) return;
  needs_advance_ = true;
  // One that is due already keeps its place in the order.
  const bool is_brought_forward = command.kind == RouteCommand::Kind::fire && key.due > now.wall;
  if (command.kind == RouteCommand::Kind::cancel) {
    cancel(partition, key, now);
    route_.commit_soon();
  } else if (is_brought_forward || schedules.is_blocked(key)) {
    if (const std::optional<ScheduleEntry> entry = schedules.expedite(key, now.wall))
      route_.push_urgent(BackgroundRequest{Load{partition.store_assignment, {*entry}}});
  }
  if (command.kind == RouteCommand::Kind::fire)
    route_.push_urgent(CommandEvent{CommandEvent::Kind::took_effect, command});
}

void SchedulePolicy::report_cancelled(const Partition& partition, const ScheduleKey& key) {
  route_.push_urgent(ScheduleEvent{ScheduleEvent::Kind::cancelled, partition.assigned->send_id(key.offset)});
  for (auto [each, end] = partition.commands.equal_range(key); each != end; ++each) {
    if (each->second.kind != RouteCommand::Kind::cancel) continue;
    route_.push_urgent(CommandEvent{CommandEvent::Kind::took_effect, each->second});
    route_.mark_dirty(*partition.assigned);
  }
}

// Like any other schedule, it waits until the cancels that were written before its new due time are read.
void SchedulePolicy::fire_expedited_schedules(Partition& partition, Now now) {
  const WallTime covered = end_offset_timer_.latest_due_covered(end_offset_timer_.requested_at(), now);
  std::vector<PartitionSchedules::LoadedSchedule> ready;
  for (const auto& [key, expedited] : partition.schedules.expedited()) {
    const WallTime due = std::min(expedited.due, now.wall);
    if (due > covered) end_offset_timer_.add_due_time(due);
    if (expedited.schedule.record && has_read_cancels(partition, expedited.schedule.entry, due, now))
      ready.push_back(expedited.schedule);
  }
  for (PartitionSchedules::LoadedSchedule& schedule : ready) {
    const ScheduleKey key = schedule.entry.key;
    if (!partition.schedules.expedited().contains(key) || partition.schedules.is_offset_in_use(key.offset))
      continue;
    count_probe(Probe::schedule_expedited);
    fire(partition, std::move(schedule), now);
  }
}

bool SchedulePolicy::is_skipped(const Partition& partition, const ScheduleKey& key) {
  const auto [begin, end] = partition.commands.equal_range(key);
  return std::any_of(begin, end, [](const auto& each) { return each.second.is_skip(); });
}

}  // namespace tarry::core
