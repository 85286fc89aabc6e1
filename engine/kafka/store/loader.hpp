#pragma once

#include <map>
#include <memory>

#include "engine/core/route/background_requests.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Fetches single records from the store. It sweeps each partition forwards, as a lift does, and jumps the
/// long gaps. See os::Worker.
class Loader {
 public:
  using Request = core::Load;
  using Answer = core::Loaded;

  explicit Loader(WorkerSettings settings) : settings_{std::move(settings)} {}

  /// Throws std::runtime_error for a record that it cannot read.
  Duration step(os::WorkerQueues<Request, Answer>& queues);

 private:
  struct Sweep {
    std::map<Offset, core::Loaded> wanted;
    Offset next;  ///< No record has been passed unseen from where it began or jumped to here.
  };

  void take(const core::Load& load, WakeFn& bell);
  void advance(const AssignedConsumer::Step& step, os::WorkerQueues<Request, Answer>& queues);
  void fill(core::Loaded& loaded, const rd_kafka_message_t& message) const;

  WorkerSettings settings_;
  std::map<std::int32_t, Sweep> sweeps_;
  std::unique_ptr<AssignedConsumer> reader_;
  SteadyTime busy_at_{};
};

}  // namespace tarry::kafka
