#pragma once

#include <map>
#include <memory>

#include "engine/core/route/background_requests.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/kafka/store/end_offset_reader.hpp"
#include "engine/kafka/store/worker_settings.hpp"
#include "engine/os/worker.hpp"

namespace tarry::kafka {

/// Rebuilds the schedule indexes of newly assigned source partitions. It reads each of their store partitions
/// from the start up to the current end offset, and then replies with the indexes. It is a job for an
/// os::Worker.
class Restorer {
 public:
  using Request = core::Restore;
  using Reply = core::Restored;

  Restorer(WorkerSettings settings, formats::HeaderFormat header_format)
      : settings_{std::move(settings)}, header_format_{std::move(header_format)} {}

  /// A damaged record is logged and passed over. A failed query is logged and tried again.
  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  struct UnfinishedReply {
    core::StoreAssignment store_assignment;
    core::ScheduleIndex::Builder index{};
  };

  /// The restore of one store partition, which can hold the schedules of several source partitions.
  struct PartitionRestore {
    std::map<PartitionId, UnfinishedReply> replies;  ///< By source partition.
    std::optional<Offset> end;                       ///< Reading starts when the end offset is known.
  };

  void begin_reading(WakeFn& wake);
  void apply_record(PartitionRestore& store_partition, const rd_kafka_message_t& message);

  WorkerSettings settings_;
  formats::HeaderFormat header_format_;
  std::map<std::int32_t, PartitionRestore> store_partitions_;
  std::unique_ptr<EndOffsetReader> end_offsets_;
  std::unique_ptr<AssignedConsumer> consumer_;
  bool warned_of_foreign_records_ = false;
};

}  // namespace tarry::kafka
