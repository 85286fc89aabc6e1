#include "sim/workload/ordered_appends.hpp"

#include "sim/workload/partitioner.hpp"
#include "sim/workload/payload.hpp"

namespace tarry::sim {

void OrderedAppends::add(props::RecordId id, const Record& record, Instant timestamp, std::int32_t partition,
                         std::int32_t partitions) {
  const Workload* workload = workload_of(id, *scenario_);
  if (workload == nullptr || workload->producer != ProducerKind::tarry) return;
  const Properties properties = properties_of(*workload, *scenario_);
  appends_.try_emplace(id, Append{appends_.size(), timestamp,
                                  infer_partition_count(record.key, partition, partitions, properties)});
}

}  // namespace tarry::sim
