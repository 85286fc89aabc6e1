#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/base/checkpoint.hpp"

namespace tarry::core {

/// A checkpoint says that the schedules of `partition` are in a partition that the store does not have.
struct MissingStorePartition {
  PartitionId partition;
  std::int32_t store_partition;
};

/// Completes the checkpoints of partitions that a schedule route is about to accept.
///
/// A partition that has never been committed gets a store partition, which it keeps from then on. If an
/// expansion added the partition, its cancel scan must start where that of the older partitions stands. So it
/// also gets the scan offsets of partition 0, which `read_first_partition` is called at most once to read.
///
/// If the result is not empty, the assignment must not be accepted, because schedules would be lost.
[[nodiscard]] std::optional<MissingStorePartition> assign_store_partitions(
    Checkpoints& checkpoints, std::int32_t store_partition_count,
    const std::function<Checkpoint()>& read_first_partition);

}  // namespace tarry::core
