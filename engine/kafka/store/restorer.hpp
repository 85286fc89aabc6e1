#pragma once

#include <map>
#include <memory>

#include "engine/core/route/background_requests.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Builds the index of newly assigned partitions from the store. See os::Worker.
class Restorer {
 public:
  using Request = core::Restore;
  using Answer = core::Restored;

  Restorer(WorkerSettings settings, formats::HeaderFormat header_format)
      : settings_{std::move(settings)}, header_format_{std::move(header_format)} {}

  /// Throws std::runtime_error for a record that it cannot read.
  Duration step(os::WorkerQueues<Request, Answer>& queues);

 private:
  struct Shelf {
    std::map<PartitionId, core::Restored> holders;
    std::optional<Offset> end;  ///< It is read once this is known.
  };

  void begin_reading(WakeFn& bell);
  void take_in(Shelf& store_partition, const rd_kafka_message_t& message);

  WorkerSettings settings_;
  formats::HeaderFormat header_format_;
  std::map<std::int32_t, Shelf> store_partitions_;
  Client observer_;
  std::unique_ptr<AssignedConsumer> reader_;
  bool met_stranger_ = false;
};

/// For a formats::StoreError about this record of the store.
[[noreturn]] void throw_unreadable(const Route& route, const rd_kafka_message_t& message,
                                   const std::exception& cause);

}  // namespace tarry::kafka
