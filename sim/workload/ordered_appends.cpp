#include "sim/workload/ordered_appends.hpp"

#include "sim/workload/partitioner.hpp"

namespace tarry::sim {
namespace {

/// The workloads take consecutive ranges of ids, in the scenario's order. Null if the id is beyond them all.
const Workload* workload_of(props::RecordId id, const Scenario& scenario) {
  auto index = static_cast<std::int64_t>(id);
  for (const Workload& workload : scenario.workloads) {
    if (index < workload.records) return &workload;
    index -= workload.records;
  }
  return nullptr;
}

}  // namespace

void OrderedAppends::add(props::RecordId id, const Record& record, Instant timestamp, std::int32_t partition,
                         std::int32_t partitions) {
  const Workload* workload = workload_of(id, *scenario_);
  if (workload == nullptr || workload->producer != ProducerKind::tarry) return;
  const Properties properties = properties_of(*workload, *scenario_);
  appends_.try_emplace(id, Append{appends_.size(), timestamp,
                                  infer_partition_count(record.key, partition, partitions, properties)});
}

}  // namespace tarry::sim
