#include "sim/faults/simulated_testbed.hpp"

#include <utility>

#include "sim/base/scenario_refused.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/subjects/subjects.hpp"
#include "sim/workload/producer.hpp"

namespace tarry::sim {
namespace {

RunEnvironment simulated_environment(Simulation& simulation, props::History& history) {
  return {
      .wall_at_start = wall_clock_at_start,
      .now = [&simulation] { return simulation.now(); },
      .sleep_until = [&simulation](Instant time) { simulation.scheduler().sleep_until(time); },
      .random = [&simulation](std::string_view name) { return simulation.random(name); },
      .write = [&history](props::Event event) { history.emplace_back(std::move(event)); },
  };
}

ClusterOptions cluster_options(const Scenario& scenario,
                               const std::optional<SimulatedTestbed::Serving>& serving) {
  ClusterOptions options{.ports = serving ? serving->ports : usual_ports(scenario.brokers),
                         .auto_create_topics = scenario.auto_create_topics,
                         .max_commit_metadata = scenario.max_commit_metadata,
                         .latency = scenario.latency,
                         .wall_at_start = serving ? serving->wall_at_start : wall_clock_at_start};
  // Whoever sets a session below Kafka's default minimum has brokers that allow it.
  options.min_session_timeout =
      std::min(options.min_session_timeout, client_timeouts(scenario.config.kafka).session);
  for (const Topic& topic : scenario.topics) {
    const Properties settings = settings_of(topic);
    options.topics.push_back({topic.name, topic.partitions, {settings.begin(), settings.end()}});
  }
  for (const Route& route : scenario.config.routes) options.groups.push_back(route.group);
  return options;
}

/// The scenario's configuration with the addresses of the simulated brokers and receivers. Opens the
/// receivers.
Config subject_config(const Config& original, const Cluster& cluster, Receivers& receivers) {
  Config config = original;
  config.kafka = with_bootstrap_servers(original.kafka, cluster.bootstrap_servers());
  for (std::size_t i = 0; i < config.routes.size(); ++i) {
    if (targets_url(original.routes[i])) config.routes[i].to = receivers.open_receiver(original.routes[i]);
  }
  return config;
}

void run_workload(WorkloadContext context, const HistoryRecorder& recorder) {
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

SimulatedTestbed::SimulatedTestbed(const Scenario& scenario, props::History& history,
                                   const std::optional<Serving>& serving)
    : scenario_{&scenario},
      history_{&history},
      simulation_{&Simulation::current()},
      environment_{simulated_environment(*simulation_, history)},
      recorder_{scenario, history},
      obstacle_recorder_{scenario.config.routes, history},
      receivers_{scenario, recorder_},
      cluster_{cluster_options(scenario, serving),
               serving ? static_cast<BrokerObserver&>(no_observer_) : recorder_,
               serving ? static_cast<ObstacleObserver&>(no_observer_) : obstacle_recorder_},
      driver_{find_subject(scenario.subject), subject_config(scenario.config, cluster_, receivers_)},
      nodes_{driver_, environment_.instance_change_writer()},
      workload_pauses_{scenario},
      unfinished_workloads_{scenario.workloads.size()} {
  network().add_latency(scenario.latency);
  for (int i = 0; i < scenario.instances; ++i) nodes_.add();
  for (std::size_t i = 0; i < scenario.workloads.size(); ++i) start_workload(i);
}

std::size_t SimulatedTestbed::add_event(props::Event event) {
  history_->push_back(std::move(event));
  return history_->size() - 1;
}

void SimulatedTestbed::grow_topic(const std::string& topic, std::int32_t partitions) {
  cluster_.grow(topic, partitions);
}

void SimulatedTestbed::force_rebalance(std::function<void()> on_effect) {
  if (cluster_.rebalance_groups()) on_effect();
}

Testbed::BrokerOutage SimulatedTestbed::restart_broker(BrokerRestart restart) {
  const BrokerId broker{restart.broker};
  return {.was_up = cluster_.stop_broker(broker, restart.failover),
          .start_broker = [this, broker] { cluster_.start_broker(broker); }};
}

void SimulatedTestbed::start_workload(std::size_t index) {
  WorkloadContext context = environment_.workload_context(*scenario_, index, cluster_.bootstrap_servers());
  context.pause_for = [this](const Fault& fault) { workload_pauses_.pause(fault); };
  Process& process = simulation_->add_process(simulation_->add_host(workload_name(index)));
  simulation_->scheduler().spawn(process, "main", [this, context] {
    run_workload(context, recorder_);
    --unfinished_workloads_;
  });
}

}  // namespace tarry::sim
