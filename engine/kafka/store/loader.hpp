#pragma once

#include <map>
#include <memory>

#include "engine/core/route/background_requests.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/kafka/store/worker_settings.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Loads schedules: it reads their whole records back from the store as their due times near. It is a job for
/// an os::Worker.
///
/// In each store partition it reads forward through the wanted offsets, and seeks across long gaps. It goes
/// back for earlier offsets only when none is left ahead. Its consumer is closed after 30 s without work.
class Loader {
 public:
  using Request = core::Load;
  using Reply = core::Loaded;

  explicit Loader(WorkerSettings settings) : settings_{std::move(settings)} {}

  /// Returns how long the worker may sleep. A damaged record is logged, and counts as missing.
  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  /// The state of reading in one store partition.
  struct Cursor {
    std::map<Offset, core::Loaded> wanted;  ///< The replies that still lack their records, by store offset.
    Offset next;                            ///< The next offset to read.
  };

  void add_request(const core::Load& load, WakeFn& wake);
  void advance(const AssignedConsumer::Progress& progress, os::WorkerQueues<Request, Reply>& queues);
  void decode_into(core::Loaded& loaded, const rd_kafka_message_t& message) const;

  WorkerSettings settings_;
  std::map<std::int32_t, Cursor> cursors_;  ///< By store partition.
  std::unique_ptr<AssignedConsumer> consumer_;
  SteadyTime last_busy_at_{};
};

}  // namespace tarry::kafka
