#include "sim/faults/run_environment.hpp"

#include <utility>

namespace tarry::sim {

Nodes::ChangeCallback RunEnvironment::instance_change_writer() const {
  return [clock = now, add_event = write](int instance, Nodes::State state, std::string detail) {
    add_event(props::InstanceChanged{clock(), instance, state, std::move(detail)});
  };
}

WorkloadContext RunEnvironment::workload_context(const Scenario& scenario, std::size_t index,
                                                 const std::string& bootstrap_servers) const {
  const Workload& workload = scenario.workloads.at(index);
  std::int64_t earlier_records = 0;
  for (std::size_t i = 0; i < index; ++i) earlier_records += scenario.workloads[i].records;
  return {
      .scenario = &scenario,
      .workload = &workload,
      .properties = with_bootstrap_servers(properties_of(workload, scenario), bootstrap_servers),
      .first_id = static_cast<props::RecordId>(earlier_records),
      .random = random(workload_name(index)),
      .wall_at_start = wall_at_start,
      .now = now,
      .sleep_until = sleep_until,
      .write = write,
  };
}

std::string workload_name(std::size_t index) { return "workload " + std::to_string(index + 1); }

}  // namespace tarry::sim
