#include "sim/faults/simulated_testbed.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "sim/base/scenario_refused.hpp"
#include "sim/recorder/expulsion.hpp"
#include "sim/recorder/operator_records.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/subjects/in_process_driver.hpp"
#include "sim/subjects/operator_command.hpp"
#include "sim/subjects/program_driver.hpp"
#include "sim/subjects/subjects.hpp"
#include "sim/workload/payload.hpp"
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

std::unique_ptr<SimulatedDriver> make_driver(const Scenario& scenario, const Cluster& cluster,
                                             Receivers& receivers, const std::filesystem::path& folder) {
  Config config = subject_config(scenario.config, cluster, receivers);
  if (!scenario.command)
    return std::make_unique<InProcessDriver>(find_subject(scenario.subject), std::move(config), folder);
  ProgramDriver::Surroundings surroundings{cluster.bootstrap_servers(), config.routes.front().to,
                                           receivers.ports()};
  for (const Port port : usual_ports(scenario.brokers)) surroundings.ports.insert(port);
  return std::make_unique<ProgramDriver>(*scenario.command, scenario.env, std::move(surroundings), folder);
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
                                   const std::filesystem::path& folder, const std::optional<Serving>& serving)
    : scenario_{&scenario},
      history_{&history},
      simulation_{&Simulation::current()},
      environment_{simulated_environment(*simulation_, history)},
      recorder_{scenario, history},
      obstacle_recorder_{scenario.config.routes, history,
                         std::bind_front(&SimulatedTestbed::excuse_exit_after_fencing, this)},
      receivers_{scenario, recorder_},
      cluster_{cluster_options(scenario, serving),
               serving ? static_cast<BrokerObserver&>(no_observer_) : recorder_,
               serving ? static_cast<ObstacleObserver&>(no_observer_) : obstacle_recorder_},
      driver_{make_driver(scenario, cluster_, receivers_, folder)},
      nodes_{*driver_, std::bind_front(&SimulatedTestbed::on_instance_change, this)},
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

// A scenario that leaves out the check `exit` is for a program that relies on a supervisor to restart it.
void SimulatedTestbed::on_instance_change(int instance, Nodes::State state, std::string detail) {
  constexpr int max_restarts = 10;
  constexpr std::chrono::seconds restart_delay{10};
  environment_.instance_change_writer()(instance, state, std::move(detail));
  const std::vector<std::string>& checks = scenario_->expect.checks;
  if (state != Nodes::State::failed || !scenario_->command || checks.empty() ||
      std::ranges::count(checks, "exit") > 0 || ++failures_[instance] > max_restarts)
    return;
  Process& supervisor = simulation_->add_process(simulation_->add_host("supervisor"));
  simulation_->scheduler().spawn(supervisor, "main", [this, instance, restart_delay] {
    simulation_->sleep_for(restart_delay);
    nodes_.restart_after_failure(instance);
  });
}

// The late JoinGroup of a static member's earlier process fences its present one. No client can tell that
// from a twin, for which it has to exit.
void SimulatedTestbed::excuse_exit_after_fencing(int instance) {
  nodes_.excuse_failure_if(instance, [this, instance, fenced = history_->size()] {
    return is_left_expelled(std::span{*history_}.subspan(fenced), instance);
  });
}

void SimulatedTestbed::start_command(const std::string& line, std::function<void()> on_success) {
  ++running_commands_;
  Process& process = simulation_->add_process(simulation_->add_host(std::string{operator_host}));
  simulation_->scheduler().spawn(process, "main", [this, line, on_success = std::move(on_success)] {
    Config config = scenario_->config;
    config.kafka = with_bootstrap_servers(config.kafka, cluster_.bootstrap_servers());
    if (run_operator_command(line, config, id_mark(recorder_.new_token()))) on_success();
    --running_commands_;
  });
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
