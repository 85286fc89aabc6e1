// The fault "recreate" deletes a topic, with its committed offsets, and makes it again.
//
// The topic's workloads stop first, as an operator would stop its producers, and start again afterwards. So
// each of their records is acknowledged by exactly one incarnation of the topic.

#include <algorithm>

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {

void inject_recreate(ActiveFault& fault, SimulatedTestbed& testbed) {
  constexpr std::chrono::milliseconds poll_interval{10};
  const Fault& plan = fault.plan();
  if (!testbed.workload_pauses().may_delete_topic(plan)) {
    fault.later_steps.emplace(testbed.now() + poll_interval,
                              [&fault, &testbed] { inject_recreate(fault, testbed); });
    return;
  }
  const std::int32_t former_partitions = testbed.cluster().delete_topic(plan.topic);
  fault.took_effect = true;
  const Instant made_at = fault.event().until = testbed.now() + plan.lasts.value_or(Duration::zero());
  fault.later_steps.emplace(made_at, [&plan, &testbed, former_partitions] {
    const Topic& topic = *std::ranges::find(testbed.scenario().topics, plan.topic, &Topic::name);
    const Properties settings = settings_of(topic);
    const std::int32_t partitions = plan.partitions > 0 ? plan.partitions : former_partitions;
    testbed.cluster().create_topic(
        {topic.name, partitions > 0 ? partitions : topic.partitions, {settings.begin(), settings.end()}});
    testbed.workload_pauses().resume(plan);
  });
}

}  // namespace tarry::sim
