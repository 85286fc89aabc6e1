#include "sim/faults/testbed.hpp"

#include "sim/base/scenario_refused.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/workload/producer.hpp"

namespace tarry::sim {
namespace {

ClusterOptions plan_cluster(const Scenario& scenario) {
  ClusterOptions plan{.brokers = scenario.brokers};
  for (const Topic& topic : scenario.topics) {
    plan.topics.push_back({topic.name, topic.partitions, final_partitions(scenario, topic.name)});
  }
  for (const Route& route : scenario.config.routes) plan.groups.push_back(route.group);
  return plan;
}

Config pointed_at(const Cluster& cluster, Receivers& receivers, const Config& written) {
  Config config = written;
  config.kafka = with_bootstrap_servers(written.kafka, cluster.bootstrap_servers());
  for (std::size_t i = 0; i < config.routes.size(); ++i) {
    if (targets_url(written.routes[i])) config.routes[i].to = receivers.open_receiver(written.routes[i]);
  }
  return config;
}

void perform(WorkloadContext context, const HistoryRecorder& recorder) {
  try {
    if (context.workload->producer == ProducerKind::tarry) {
      run_with_ordered_producer(std::move(context), recorder.ordered_appends());
    } else {
      run_with_librdkafka(std::move(context));
    }
  } catch (const ConfigError& error) {
    throw ScenarioRefused{error.what()};
  }
}

}  // namespace

Testbed::Testbed(const Scenario& output, props::History& written)
    : scenario{&output},
      history{&written},
      recorder{output, written},
      receivers{output, recorder},
      cluster{plan_cluster(output), recorder},
      instances{find_subject(output.subject), pointed_at(cluster, receivers, output.config), written},
      unfinished_workloads{output.workloads.size()} {
  Simulation& simulation = Simulation::current();
  simulation.network().add_latency(output.latency);
  for (int i = 0; i < output.instances; ++i) instances.add();

  std::int64_t first_id = 0;
  for (int number = 1; const Workload& workload : output.workloads) {
    const std::string name = "workload " + std::to_string(number++);
    const WorkloadContext context{
        .scenario = &output,
        .workload = &workload,
        .properties = with_bootstrap_servers(properties_of(workload, output), cluster.bootstrap_servers()),
        .first_id = static_cast<props::RecordId>(first_id),
        .random = simulation.random(name),
        .wall_at_start = wall_clock_at_start,
        .now = [&simulation] { return simulation.now(); },
        .sleep_until = [&simulation](Instant time) { simulation.scheduler().sleep_until(time); },
        .write = [this](props::Event line) { history->emplace_back(std::move(line)); },
    };
    simulation.scheduler().spawn(simulation.add_process(simulation.add_host(name)), "main", [this, context] {
      perform(context, recorder);
      --unfinished_workloads;
    });
    first_id += workload.records;
  }
}

}  // namespace tarry::sim
