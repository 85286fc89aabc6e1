// How the SchedulePolicy finds cancels in other partitions, and ends the schedules that are cancelled.

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/schedule/schedule_policy.hpp"

namespace tarry::core {
namespace {

// Calling sends back costs a new producer, so a target that works gets this long to answer.
constexpr Duration recall_delay = std::chrono::milliseconds{250};

// A partition's next owner scans from its committed positions. Even an idle one keeps them this close.
constexpr std::int64_t max_offsets_to_scan_again = 4096;

std::int64_t total_of(const ScanOffsets& scan_offsets) {
  std::int64_t total = 0;
  for (const Offset position : scan_offsets.positions) total += position.value;
  return total;
}

}  // namespace

void SchedulePolicy::on_scan_result(const ScanResult& result, Now now) {
  if (!cancel_scan_.on_scan_result(result)) return;
  for (auto& [id, partition] : partitions_) {
    if (partition.assigned->state != PartitionState::active) continue;
    for (const FoundCancel& found : result.found_cancels) apply_found_cancel(partition, found, now);
  }
  needs_advance_ = true;
}

void SchedulePolicy::apply_found_cancel(Partition& partition, const FoundCancel& found, Now now) {
  for (const ScheduleKey& key : partition.schedules.with_cancel_key(found.cancel_key)) {
    if (!supersedes(found, partition.assigned->id(), key.timestamp)) continue;
    count_probe(Probe::cancel_in_other_partition);
    cancel(partition, key, now);
  }
}

void SchedulePolicy::cancel(Partition& partition, const ScheduleKey& key, Now now) {
  AssignedPartition& assigned = *partition.assigned;
  route_.mark_dirty(assigned);
  if (!partition.schedules.is_sending(key)) {
    partition.schedules.remove(key);
    route_.forget_failures(assigned, key.offset);
    report_cancelled(partition, key);
    return;
  }
  partition.schedules.cancel_sending(key.offset);
  if (withdraw(partition, key.offset)) return;
  // A call or a transaction ends by itself. Kafka's producer would retry for ever.
  if (!route_.settings().dispatch.concurrency && !route_.transactional() && !recall_at_)
    recall_at_ = now.steady + recall_delay;
}

bool SchedulePolicy::withdraw(Partition& partition, Offset offset) {
  const SendId send_id = partition.assigned->send_id(offset);
  if (!route_.withdraw(send_id, *partition.schedules.sending(offset).outgoing)) return false;
  report_cancelled(partition, partition.schedules.sending(offset).original.entry.key);
  partition.schedules.finish(offset, /*committed=*/false);
  needs_advance_ = true;
  return true;
}

void SchedulePolicy::recall_cancelled_sends(Now now) {
  if (!recall_at_ || now.steady < *recall_at_) return;
  recall_at_.reset();
  const auto has_one = [](const auto& each) { return each.second.schedules.has_cancelled_sending(); };
  if (std::ranges::any_of(partitions_, has_one)) route_.push_urgent(CancelSends{});
}

void SchedulePolicy::advance_cancel_scan(Now now) {
  if (!cancel_scan_.is_active()) return;
  if (route_.is_rebalancing()) cancel_scan_.on_rebalancing(now.steady);
  std::optional<Now> read_watermark = now;
  for (const auto& [id, partition] : partitions_) {
    if (partition.assigned->is_revoking()) continue;
    read_watermark = earlier(read_watermark, partition.catch_up.read_watermark());
  }
  if (read_watermark) cancel_scan_.on_read_watermark(read_watermark->steady, now.steady);
  if (cancel_scan_.wants_end_offsets_after(end_offset_timer_.requested_at().steady))
    end_offset_timer_.request_routine_soon();
  if (!cancel_scan_.has_settled()) return;
  std::size_t pre_expansion_schedules = 0;
  for (auto& [id, partition] : partitions_) {
    if (std::exchange(partition.pre_expansion_scan_id, cancel_scan_.scan_id()) != cancel_scan_.scan_id()) {
      partition.schedules.set_pre_expansion_end(partition.next_to_fetch);
    }
    pre_expansion_schedules += partition.schedules.pre_expansion_count();
  }
  if (pre_expansion_schedules > 0) return;
  cancel_scan_.finish();
  needs_advance_ = true;
}

bool SchedulePolicy::has_outdated_scan_offsets(const Partition& partition) const {
  const ScanOffsets& current = cancel_scan_.scan_offsets();
  if (current.settled_count == 0) return false;
  const std::optional<ScanOffsets>& committed = partition.committed.scan_offsets;
  return !committed || committed->settled_count != current.settled_count ||
         (cancel_scan_.is_active() && total_of(current) > total_of(*committed) + max_offsets_to_scan_again);
}

}  // namespace tarry::core
