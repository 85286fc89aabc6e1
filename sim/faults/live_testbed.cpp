#include "sim/faults/live_testbed.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <thread>
#include <utility>

#include "sim/base/harness_error.hpp"
#include "sim/client/admin.hpp"
#include "sim/faults/live_rebalance.hpp"
#include "sim/scenario/print.hpp"
#include "sim/workload/producer.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

RunEnvironment live_environment(HistoryWriter& history, Seed seed) {
  return {
      .wall_at_start = history.wall_at_start(),
      .now = [&history] { return history.now(); },
      .sleep_until = [&history](Instant time) { std::this_thread::sleep_for(time - history.now()); },
      .random = [seed](std::string_view name) { return Random{seed, name}; },
      .write = [&history](props::Event event) { history.write(std::move(event)); },
  };
}

/// Runs the `tarry` program that is in the same folder as this program.
std::vector<std::string> engine_command(const std::string& config_file, const Properties& properties,
                                        int instance) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("tarry");
  if (!std::filesystem::exists(program)) throw HarnessError{"a live run needs " + program.string()};
  std::vector<std::string> command{program, "run", config_file, "-X",
                                   "client.id=" + GroupWatcher::client_id_of(instance)};
  if (const Properties own = properties_of_instance(properties, instance); own.contains("group.instance.id"))
    command.insert(command.end(), {"-X", "group.instance.id=" + own.at("group.instance.id")});
  return command;
}

bool is_ready(const auto& future) { return future.wait_for(0s) == std::future_status::ready; }

}  // namespace

LiveTestbed::LiveTestbed(const Scenario& scenario, Seed seed, std::string broker_command, int log)
    : scenario_{&scenario},
      broker_command_{std::move(broker_command)},
      log_{log},
      environment_{live_environment(history_, seed)},
      config_file_{to_toml(scenario.config)},
      driver_{[this](int instance) {
                return engine_command(config_file_.share_with_programs(), scenario_->config.kafka, instance);
              },
              log},
      nodes_{driver_, environment_.instance_change_writer()} {
  for (int i = 0; i < scenario.instances; ++i) nodes_.add();
  for (const Route& route : scenario.config.routes) {
    target_readers_.emplace_back(scenario, route, history_);
    group_watchers_.emplace_back(scenario.config.kafka, route, scenario.expect.late, history_);
  }
  const std::string& brokers = scenario.config.kafka.at("bootstrap.servers");
  for (std::size_t i = 0; i < scenario.workloads.size(); ++i) {
    workloads_.push_back(std::async(std::launch::async, run_with_librdkafka,
                                    environment_.workload_context(scenario, i, brokers)));
  }
}

std::size_t LiveTestbed::add_event(props::Event event) {
  added_events_.push_back(std::move(event));
  return added_events_.size() - 1;
}

void LiveTestbed::grow_topic(const std::string& topic, std::int32_t partitions) {
  start_request([this, topic, partitions] { Admin{scenario_->config.kafka}.grow(topic, partitions); });
}

void LiveTestbed::force_rebalance(std::function<void()> on_effect) {
  for (const Route& route : scenario_->config.routes) {
    start_request([this, &route] { join_and_leave_group(route, scenario_->config.kafka); });
  }
  on_effect();  // If a group does not rebalance, its request fails the run.
}

Testbed::BrokerOutage LiveTestbed::restart_broker(BrokerRestart restart) {
  // It is not known what the broker leads or coordinates, so it counts as everything.
  std::vector<std::function<void()>> outages{begin(props::CoordinatorAway{now()})};
  for (const Route& route : scenario_->config.routes)
    outages.push_back(begin(props::CoordinatorAway{now(), never, route.name}));
  for (const Topic& topic : scenario_->topics)
    outages.push_back(begin(props::LeaderAway{now(), never, topic.name}));
  start_request(
      [this, broker = restart.broker, until = restart.until] {
        run_broker_command("stop", broker);
        environment_.sleep_until(until);
        run_broker_command("start", broker);
      },
      [outages, on_back = std::move(restart.on_back_late)](Instant time) {
        for (const auto& end : outages) end();
        on_back(time);
      });
  return {.was_up = true, .start_broker = {}};
}

void LiveTestbed::poll() {
  std::erase_if(requests_, [](Request& request) {
    if (!is_ready(request.end_time)) return false;
    const Instant end_time = request.end_time.get();
    if (request.on_end) request.on_end(end_time);
    return true;
  });
  driver_.poll();
}

bool LiveTestbed::workloads_are_done() {
  std::erase_if(workloads_, [](std::future<void>& workload) {
    if (!is_ready(workload)) return false;
    workload.get();
    return true;
  });
  return workloads_.empty();
}

props::History LiveTestbed::finish() {
  target_readers_.clear();
  group_watchers_.clear();
  for (props::Event& event : std::exchange(added_events_, {})) history_.write(std::move(event));
  return history_.finish();
}

void LiveTestbed::start_request(std::function<void()> work, std::function<void(Instant)> on_end) {
  auto timed_work = [this, run = std::move(work)] {
    run();
    return history_.now();
  };
  requests_.push_back({std::async(std::launch::async, std::move(timed_work)), std::move(on_end)});
}

void LiveTestbed::run_broker_command(const char* verb, int broker) const {
  ChildProcess command{{broker_command_, verb, std::to_string(broker)}, log_};
  while (!command.outcome()) std::this_thread::sleep_for(50ms);
  if (command.outcome() == 0) return;
  throw HarnessError{fmt::format("`{} {} {}` ended with the exit code {}", broker_command_, verb, broker,
                                 command.outcome().value_or(0))};
}

}  // namespace tarry::sim
