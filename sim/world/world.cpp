#include "sim/world/world.hpp"

#include "engine/core/target.hpp"
#include "sim/scenario/properties.hpp"
#include "sim/world/producer.hpp"
#include "sim/world/refusal.hpp"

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

Config pointed_at(const Cluster& cluster, Receivers& receivers, const Config& written) {
  Config config = written;
  config.kafka = for_simulation(written.kafka, cluster.bootstrap_servers());
  for (std::size_t i = 0; i < config.routes.size(); ++i) {
    if (has_url_target(written.routes[i])) config.routes[i].to = receivers.open_peer(written.routes[i]);
  }
  return config;
}

void perform(Performance performance, const Ledger& ledger) {
  try {
    if (performance.workload->producer == ProducerKind::tarry) {
      play_through_tarry(std::move(performance), ledger);
    } else {
      play_through_librdkafka(std::move(performance));
    }
  } catch (const ConfigError& error) {
    throw ScenarioRefused{error.what()};
  }
}

}  // namespace

World::World(const Scenario& played, props::History& written)
    : scenario{&played},
      history{&written},
      ledger{played, written},
      receivers{played, ledger},
      cluster{plan_cluster(played), ledger},
      instances{find_subject(played.subject), pointed_at(cluster, receivers, played.config), written},
      unfinished_workloads{played.workloads.size()} {
  Simulation& simulation = Simulation::current();
  simulation.network().add_latency(played.latency);
  for (int i = 0; i < played.instances; ++i) instances.add();

  std::int64_t first_id = 0;
  for (int number = 1; const Workload& workload : played.workloads) {
    const std::string name = "workload " + std::to_string(number++);
    const Performance performance{
        .scenario = &played,
        .workload = &workload,
        .properties = for_simulation(properties_of(workload, played), cluster.bootstrap_servers()),
        .first_id = static_cast<props::RecordId>(first_id),
        .random = simulation.random(name),
        .wall_at_start = wall_clock_at_start,
        .now = [&simulation] { return simulation.now(); },
        .sleep_until = [&simulation](Instant time) { simulation.scheduler().sleep_until(time); },
        .write = [this](props::Event line) { history->emplace_back(std::move(line)); },
    };
    simulation.scheduler().spawn(simulation.add_process(simulation.add_host(name)), "main",
                                 [this, performance] {
                                   perform(performance, ledger);
                                   --unfinished_workloads;
                                 });
    first_id += workload.records;
  }
}

}  // namespace tarry::sim
