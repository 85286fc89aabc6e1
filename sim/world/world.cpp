#include "sim/world/world.hpp"

#include "sim/scenario/properties.hpp"
#include "sim/world/producer.hpp"

namespace tarry::sim {
namespace {

ClusterPlan plan_cluster(const Scenario& scenario) {
  ClusterPlan plan{.brokers = scenario.brokers};
  for (const Topic& topic : scenario.topics) {
    plan.topics.push_back({topic.name, topic.partitions, final_partitions(scenario, topic.name)});
  }
  for (const Route& route : scenario.config.routes) plan.groups.push_back(route.group);
  return plan;
}

Config pointed_at(const Cluster& cluster, Config config) {
  config.kafka = for_simulation(std::move(config.kafka), cluster.bootstrap_servers());
  return config;
}

}  // namespace

World::World(const Scenario& played, props::History& written)
    : scenario{&played},
      history{&written},
      ledger{played, written},
      handlers{played, ledger},
      cluster{plan_cluster(played), ledger},
      instances{find_subject(played.subject), pointed_at(cluster, played.config), written},
      unfinished_workloads{played.workloads.size()} {
  Simulation& simulation = Simulation::current();
  simulation.network().add_latency(played.latency);
  for (int i = 0; i < played.instances; ++i) instances.add();

  std::int64_t first_id = 0;
  for (int number = 1; const Workload& workload : played.workloads) {
    const Performance performance{
        &workload, for_simulation(properties_of(workload, played), cluster.bootstrap_servers()),
        static_cast<props::RecordId>(first_id), history};
    Process& process = simulation.add_process(simulation.add_host("workload " + std::to_string(number++)));
    simulation.scheduler().spawn(process, "main", [this, performance] {
      play_workload(performance, ledger);
      --unfinished_workloads;
    });
    first_id += workload.records;
  }
}

}  // namespace tarry::sim
