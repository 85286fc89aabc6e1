#include "sim/run/live_run.hpp"

#include <fmt/core.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <random>
#include <set>

#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"
#include "sim/base/scenario_refused.hpp"
#include "sim/faults/live_faults.hpp"
#include "sim/recorder/target_reader.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/scenario/text.hpp"
#include "sim/workload/producer.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration least_patience = 1min;
constexpr Duration tick = 10ms;

/// With its own topics and groups. A route keeps its name.
Scenario under_prefix(Scenario scenario, const std::string& prefix, const std::string& brokers) {
  const auto rename = [&](std::string& name) { name = name.empty() ? name : prefix + name; };
  for (Topic& topic : scenario.topics) rename(topic.name);
  for (Workload& workload : scenario.workloads) rename(workload.topic);
  for (Fault& fault : scenario.faults) rename(fault.topic);
  for (Route& route : scenario.config.routes) {
    for (std::string* name : {&route.from, &route.to, &route.dead_letter, &route.group, &route.store})
      rename(*name);
    std::ranges::for_each(route.targets, rename);
  }
  scenario.config.kafka.erase("metadata.broker.list");
  scenario.config.kafka["bootstrap.servers"] = brokers;
  return scenario;
}

class LiveRun {
 public:
  LiveRun(const Scenario& scenario, Seed seed, const LiveOptions& options, int log)
      : scenario_{&scenario},
        fleet_{scenario.config, log, history_writer_},
        saboteur_{scenario, options, fleet_, log, history_writer_} {
    for (int i = 0; i < scenario.instances; ++i) fleet_.add();
    for (const Route& route : scenario.config.routes)
      observers_.emplace_back(scenario, route, history_writer_);
    std::int64_t first_id = 0;
    for (const Workload& workload : scenario.workloads) {
      WorkloadContext context{
          .scenario = &scenario,
          .workload = &workload,
          .properties = properties_of(workload, scenario),
          .first_id = static_cast<props::RecordId>(first_id),
          .random = {seed, fmt::format("workload {}", workloads_.size() + 1)},
          .wall_at_start = history_writer_.wall_at_start(),
          .now = [this] { return history_writer_.now(); },
          .sleep_until = [this](Instant time) { std::this_thread::sleep_for(time - history_writer_.now()); },
          .write = [this](props::Event line) { history_writer_.write(std::move(line)); },
      };
      context.properties["bootstrap.servers"] = scenario.config.kafka.at("bootstrap.servers");
      workloads_.push_back(std::async(std::launch::async, run_with_librdkafka, std::move(context)));
      first_id += workload.records;
    }
  }

  RunOutput play() {
    const Duration patience = scenario_->expect.late + std::max(recovery(*scenario_), least_patience);
    const Duration delay = std::ranges::max(scenario_->config.routes, {}, &Route::delay).delay;
    const Instant last_due = std::ranges::max(scenario_->workloads, {}, &Workload::last_due).last_due();
    Instant quiet_from{};
    // Asking the brokers can take seconds, and the faults must come on time meanwhile.
    for (bool settled = false; !settled && history_writer_.now() < quiet_from + patience;) {
      const bool quiet = saboteur_.is_done() && workloads_are_done() && history_writer_.now() > last_due;
      if (!quiet) quiet_from = history_writer_.now() + delay;
      auto asked = std::async(std::launch::async, [this] {
        std::this_thread::sleep_for(500ms);
        return holds_for_all(&TargetReader::poll_commits);
      });
      wait_until([&] { return asked.wait_for(0s) == std::future_status::ready; }, never);
      settled = asked.get() && quiet;
      for (const TargetReader& observer : observers_)
        quiet_from = std::max(quiet_from, observer.last_arrival());
    }
    fleet_.stop_all();
    wait_until([this] { return !fleet_.any_running(); }, history_writer_.now() + patience);
    fleet_.report_stuck();
    if (!wait_until([this] { return holds_for_all(&TargetReader::has_caught_up); },
                    history_writer_.now() + patience)) {
      throw HarnessError{"the targets could not be read to their ends"};
    }
    observers_.clear();
    return {.history = history_writer_.finish(),
            .length = history_writer_.now(),
            .ineffective_faults = saboteur_.ineffective()};
  }

 private:
  bool wait_until(const std::function<bool()>& done, Instant deadline) {
    for (; !done(); std::this_thread::sleep_for(tick)) {
      if (history_writer_.now() > deadline) return false;
      saboteur_.advance();
      fleet_.tend();
    }
    return true;
  }

  bool holds_for_all(bool (TargetReader::*ask)()) {
    try {
      return std::ranges::count_if(observers_, [&](TargetReader& observer) { return (observer.*ask)(); }) ==
             std::ssize(observers_);
    } catch (const kafka::QueryError&) {
      return false;
    }
  }

  bool workloads_are_done() {
    std::erase_if(workloads_, [](std::future<void>& workload) {
      if (workload.wait_for(0s) != std::future_status::ready) return false;
      workload.get();
      return true;
    });
    return workloads_.empty();
  }

  const Scenario* scenario_;
  HistoryWriter history_writer_;
  std::list<std::future<void>> workloads_;
  LiveNodes fleet_;
  LiveFaults saboteur_;
  std::list<TargetReader> observers_;
};

/// Creates the scenario's topics, and removes them and its groups again.
class Lease {
 public:
  explicit Lease(const Scenario& scenario) : scenario_{&scenario}, admin_{scenario.config.kafka} {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  void create_topics() {
    for (const Topic& topic : scenario_->topics) {
      const bool is_source = std::ranges::count(scenario_->config.routes, topic.name, &Route::from) > 0;
      Properties settings{{"message.timestamp.type", is_source ? "CreateTime" : "LogAppendTime"}};
      if (std::ranges::count(scenario_->config.routes, topic.name, &Route::store) > 0)
        settings = {{"cleanup.policy", "compact"}};
      admin_.create_topic(topic.name, topic.partitions, settings);
      created_.push_back(topic.name);
    }
  }

  ~Lease() {
    if (created_.empty()) return;
    try {
      for (const Route& route : scenario_->config.routes) admin_.delete_group(route.group);
      for (const std::string& topic : created_) admin_.delete_topic(topic);
    } catch (const HarnessError& error) {
      log::error("{}", error.what());
    }
  }

 private:
  const Scenario* scenario_;
  Admin admin_;
  std::vector<std::string> created_;
};

}  // namespace

void check_can_run_live(const Scenario& scenario, const LiveOptions& options) {
  if (scenario.subject != "tarry")
    throw ConfigError{fmt::format("the subject {} cannot run live; only tarry can", scenario.subject)};
  for (const Fault& fault : scenario.faults) {
    if (const char* objection = LiveFaults::objection_to(fault.kind, options)) {
      throw ConfigError{fmt::format("the fault \"{}\" cannot be injected {}", fault.kind, objection)};
    }
    if (!fault.failover)
      throw ConfigError{R"(the fault "broker-restart" cannot have failover = false on a real cluster)"};
  }
  if (std::ranges::count(scenario.workloads, ProducerKind::tarry, &Workload::producer) > 0) {
    throw ConfigError{
        R"(a workload with producer = "tarry" cannot run live, where nothing sees the order of its appends)"};
  }
  const std::vector<Route>& routes = scenario.config.routes;
  std::set<std::string> outputs;
  for (const Route& route : routes) {
    if (!targets_kafka(route))
      throw ConfigError{fmt::format("the route {} cannot run live, as its target is not a topic",
                                    quoted_for_message(route.name))};
    for (const std::vector topics = route_topics(route);
         const std::string& topic : std::span{topics}.subspan(1)) {
      if (outputs.insert(topic).second && std::ranges::count(routes, topic, &Route::from) == 0) continue;
      throw ConfigError{fmt::format("routes that share or pass on the topic {} cannot run live",
                                    quoted_for_message(topic))};
    }
  }
}

Result run_live(const RunRequest& request, const LiveOptions& options) {
  const auto started = std::chrono::steady_clock::now();
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>()));
  spdlog::set_level(spdlog::level::err);
  const std::string prefix = fmt::format("tarry-sim-{:08x}-", std::random_device{}());
  const Scenario scenario = under_prefix(*request.scenario, prefix, options.brokers);
  const MemoryFile log;
  RunOutput output;
  try {
    Lease lease{scenario};
    lease.create_topics();
    output = LiveRun{scenario, request.seed, options, log.descriptor()}.play();
  } catch (const std::runtime_error& error) {
    output.error = error.what();
    output.bad_input = dynamic_cast<const ScenarioRefused*>(&error) != nullptr ||
                       dynamic_cast<const ConfigError*>(&error) != nullptr;
  }
  output.log = log.text();
  output.live = true;
  RunRequest renamed = request;
  renamed.scenario = &scenario;
  return analyze(renamed, output, started, nullptr);
}

}  // namespace tarry::sim
