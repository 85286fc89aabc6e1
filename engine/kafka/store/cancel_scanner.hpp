#pragma once

#include <memory>

#include "engine/core/route/background_requests.hpp"
#include "engine/core/route/route_settings.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/kafka/store/worker_settings.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Does the reading for a cancel scan (see core::CancelScan). It reads every partition of the source with its
/// own consumer, and reports the records that have a schedule id, and how far it has read. It is a job for an
/// os::Worker.
class CancelScanner {
 public:
  using Request = std::variant<core::StartScan, core::PauseScan>;
  using Reply = core::ScanResult;

  CancelScanner(WorkerSettings settings, formats::HeaderFormat header_format);

  /// Reads nothing more until the route has taken the previous reply.
  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  void start_scan(const core::StartScan& request, WakeFn& wake);
  void add_to_result(const AssignedConsumer::Progress& progress, core::ScanResult& scan_result) const;

  WorkerSettings settings_;
  formats::HeaderFormat header_format_;
  core::PartitionForKey partition_for_key_;
  std::uint64_t scan_id_ = 0;
  std::int32_t partitions_ = 0;
  bool is_paused_ = false;
  std::unique_ptr<AssignedConsumer> consumer_;
};

}  // namespace tarry::kafka
