#pragma once

#include "engine/core/route/background_requests.hpp"
#include "engine/kafka/store/end_offset_reader.hpp"
#include "engine/kafka/store/worker_settings.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Asks the brokers for the source's partition count and end offsets. A schedule route reads up to those
/// offsets before it fires a schedule, so that it has seen any cancel. If no broker answers, the reply has a
/// partition count of zero. It is a job for an os::Worker.
class EndOffsetFetcher {
 public:
  using Request = core::ListEndOffsets;
  using Reply = core::EndOffsetsResult;

  explicit EndOffsetFetcher(WorkerSettings settings) : settings_{std::move(settings)} {}

  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  core::EndOffsetsResult fetch(core::ListEndOffsets request);

  WorkerSettings settings_;
  std::unique_ptr<EndOffsetReader> reader_;
};

}  // namespace tarry::kafka
