#include "engine/kafka/store/cancel_scanner.hpp"

#include "engine/kafka/message.hpp"
#include "engine/kafka/partitioner.hpp"
#include "engine/kafka/properties.hpp"

namespace tarry::kafka {

CancelScanner::CancelScanner(WorkerSettings settings, formats::HeaderFormat header_format)
    : settings_{std::move(settings)},
      header_format_{std::move(header_format)},
      home_of_{partition_for_key(settings_.route.partitioner)} {}

Duration CancelScanner::step(os::WorkerQueues<Request, Answer>& queues) {
  if (const std::vector<core::StartScan> looks = queues.take_requests(); !looks.empty())
    begin(looks.back(), queues.bell());
  if (!reader_ || queues.has_news()) return until_woken;

  core::ScanResult scan_result{scan_id_};
  for (int taken = 0; taken < steps_in_a_row; ++taken) {
    const std::optional<AssignedConsumer::Step> step = reader_->poll();
    if (!step) break;
    note(*step, scan_result);
  }
  for (const AssignedConsumer::Step& step : reader_->past_markers()) note(step, scan_result);
  if (!scan_result.positions.empty()) queues.answer(std::move(scan_result));
  return until_woken;
}

void CancelScanner::begin(const core::StartScan& look, WakeFn& bell) {
  scan_id_ = look.scan_id;
  // A new client knows of the new partitions at once.
  if (std::exchange(partitions_, static_cast<std::int32_t>(look.from.size())) != partitions_) reader_.reset();
  if (partitions_ == 0) return;
  if (!reader_)
    reader_ = std::make_unique<AssignedConsumer>(
        cancel_scanner_conf(settings_.route, settings_.properties, settings_.prefetch_bytes),
        settings_.route.from, bell);
  for (std::int32_t partition = 0; const Offset from : look.from) reader_->start(partition++, from);
}

void CancelScanner::note(const AssignedConsumer::Step& step, core::ScanResult& scan_result) const {
  const PartitionId partition{step.partition};
  scan_result.positions[partition] = step.next;
  if (step.message == nullptr) return;
  const Record record = to_record(*step.message);
  const formats::ScheduleRequest reading = header_format_.read(record);
  if (reading.cancel_key == no_cancel_key) return;
  scan_result.found_cancels.push_back(
      {reading.cancel_key, partition, timestamp_of(record), reading.is_cancel,
       home_of_ && record.key ? home_of_(*record.key, partitions_) : std::nullopt});
}

}  // namespace tarry::kafka
