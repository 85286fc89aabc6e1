#include "engine/kafka/store/cancel_scanner.hpp"

#include "engine/kafka/message.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/kafka/properties.hpp"

namespace tarry::kafka {

CancelScanner::CancelScanner(WorkerSettings settings, formats::HeaderFormat header_format)
    : settings_{std::move(settings)},
      header_format_{std::move(header_format)},
      partition_for_key_{partition_for_key(settings_.route.partitioner)} {}

Duration CancelScanner::step(os::WorkerQueues<Request, Reply>& queues) {
  std::optional<core::StartScan> start;
  for (const Request& request : queues.take_requests()) {
    const auto* pause = std::get_if<core::PauseScan>(&request);
    is_paused_ = pause != nullptr && pause->paused;
    if (pause == nullptr) start = std::get<core::StartScan>(request);
  }
  if (start) start_scan(*start, queues.wake_job());
  if (!consumer_ || is_paused_ || queues.has_replies()) return until_woken;

  core::ScanResult scan_result{scan_id_};
  for (int taken = 0; taken < max_polls_per_step; ++taken) {
    const std::optional<AssignedConsumer::Progress> progress = consumer_->poll();
    if (!progress) break;
    add_to_result(*progress, scan_result);
  }
  for (const AssignedConsumer::Progress& progress : consumer_->skip_transaction_markers())
    add_to_result(progress, scan_result);
  if (!scan_result.positions.empty()) queues.add_reply(std::move(scan_result));
  return until_woken;
}

void CancelScanner::start_scan(const core::StartScan& request, WakeFn& wake) {
  scan_id_ = request.scan_id;
  // If the partition count has changed, replace the consumer. A new one learns of the new partitions at once.
  if (std::exchange(partitions_, static_cast<std::int32_t>(request.from.size())) != partitions_)
    consumer_.reset();
  if (partitions_ == 0) return;
  if (!consumer_)
    consumer_ = std::make_unique<AssignedConsumer>(
        cancel_scanner_conf(settings_.route, settings_.properties, settings_.prefetch_bytes),
        settings_.route.from, wake,
        idle_fetch_wait(settings_.properties, settings_.routes * settings_.prefetch_bytes));
  for (std::int32_t partition = 0; const Offset from : request.from) consumer_->start(partition++, from);
}

void CancelScanner::add_to_result(const AssignedConsumer::Progress& progress,
                                  core::ScanResult& scan_result) const {
  const PartitionId partition{progress.partition};
  scan_result.positions[partition] = progress.next;
  if (progress.message == nullptr) return;
  const Record record = to_record(*progress.message);
  const formats::ScheduleRequest schedule_request = header_format_.read(record);
  if (schedule_request.cancel_key == no_cancel_key || !schedule_request.parse_error.empty()) return;
  // A cancel that ties with its schedule must win, unless a known partitioner shows that it came first.
  const bool knows_home = partition_for_key_ && record.key &&
                          (settings_.route.partitioner != KeyHash::automatic || !schedule_request.is_cancel);
  scan_result.found_cancels.push_back(
      {schedule_request.cancel_key, partition, timestamp_of(record), schedule_request.is_cancel,
       knows_home ? partition_for_key_(*record.key, partitions_) : std::nullopt});
}

}  // namespace tarry::kafka
