#pragma once

#include <memory>

#include "engine/core/route/background_requests.hpp"
#include "engine/core/route/route_settings.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Reads every partition of the source for a core::CancelScan. See os::Worker.
class CancelScanner {
 public:
  using Request = core::StartScan;
  using Answer = core::ScanResult;

  CancelScanner(WorkerSettings settings, formats::HeaderFormat header_format);

  Duration step(os::WorkerQueues<Request, Answer>& queues);

 private:
  void begin(const core::StartScan& look, WakeFn& bell);
  void note(const AssignedConsumer::Step& step, core::ScanResult& scan_result) const;

  WorkerSettings settings_;
  formats::HeaderFormat header_format_;
  core::PartitionForKey home_of_;
  std::uint64_t scan_id_ = 0;
  std::int32_t partitions_ = 0;
  std::unique_ptr<AssignedConsumer> reader_;
};

}  // namespace tarry::kafka
