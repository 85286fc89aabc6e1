#include "engine/core/group/store_partitions.hpp"

#include <utility>

namespace tarry::core {

std::optional<MissingStorePartition> assign_store_partitions(
    Checkpoints& checkpoints, std::int32_t store_partition_count,
    const std::function<Checkpoint()>& read_first_partition) {
  std::optional<Checkpoint> first_partition;
  for (auto& [id, committed] : checkpoints) {
    Checkpoint checkpoint = committed.value_or(Checkpoint{});
    if (!checkpoint.store_partition) {
      checkpoint.store_partition = {static_cast<std::int32_t>(id) % store_partition_count};
    }
    if (checkpoint.store_partition->partition >= store_partition_count) {
      return MissingStorePartition{id, checkpoint.store_partition->partition};
    }
    if (!checkpoint.scan_offsets) {
      if (!first_partition) first_partition = read_first_partition();
      checkpoint.scan_offsets = first_partition->scan_offsets;
    }
    committed = std::move(checkpoint);
  }
  return std::nullopt;
}

}  // namespace tarry::core
