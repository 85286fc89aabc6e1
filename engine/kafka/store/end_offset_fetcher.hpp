#pragma once

#include "engine/core/route/background_requests.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Finds where the source's partitions end. See os::Worker.
class EndOffsetFetcher {
 public:
  using Request = core::ListEndOffsets;
  using Answer = core::EndOffsetsResult;

  explicit EndOffsetFetcher(WorkerSettings settings) : settings_{std::move(settings)} {}

  Duration step(os::WorkerQueues<Request, Answer>& queues);

 private:
  core::EndOffsetsResult carry_out(const core::ListEndOffsets& sound);

  WorkerSettings settings_;
  Client client_;
  bool failing_ = false;
};

}  // namespace tarry::kafka
