#include "sim/faults/live_faults.hpp"

#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "engine/kafka/client.hpp"
#include "engine/kafka/properties.hpp"
#include "sim/base/harness_error.hpp"
#include "sim/faults/active_fault.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// A member that wants none of the route's partitions joins its group and leaves again.
void force_rebalance(const Route& route, const Properties& properties) {
  kafka::Conf conf = kafka::consumer_conf(route, properties, 1 << 20);
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_REBALANCE);
  const kafka::Client visitor = kafka::make_client(RD_KAFKA_CONSUMER, std::move(conf));
  const kafka::PartitionList topics = kafka::make_partition_list();
  rd_kafka_topic_partition_list_add(topics.get(), route.to.c_str(), RD_KAFKA_PARTITION_UA);
  rd_kafka_subscribe(visitor.get(), topics.get());
  {
    const kafka::Queue events{rd_kafka_queue_get_consumer(visitor.get())};
    if (!kafka::Event{rd_kafka_queue_poll(events.get(), 120'000)})
      throw HarnessError{"the group did not rebalance"};
    const bool cooperative = std::string_view{rd_kafka_rebalance_protocol(visitor.get())} == "COOPERATIVE";
    if (cooperative)
      kafka::Error{rd_kafka_incremental_assign(visitor.get(), kafka::make_partition_list().get())}.reset();
    if (!cooperative) rd_kafka_assign(visitor.get(), nullptr);
  }
  rd_kafka_consumer_close(visitor.get());
}

}  // namespace

LiveFaults::LiveFaults(const Scenario& scenario, const LiveOptions& options, LiveNodes& fleet, int log,
                       HistoryWriter& history_writer)
    : scenario_{&scenario}, options_{&options}, fleet_{&fleet}, log_{log}, history_writer_{&history_writer} {}

const char* LiveFaults::objection_to(const std::string& kind, const LiveOptions& options) {
  if (kind == "broker-restart") return options.broker_command.empty() ? "without --broker-command" : nullptr;
  for (const char* possible : {"crash", "expand", "freeze", "join", "leave", "rebalance"}) {
    if (kind == possible) return nullptr;
  }
  return "on a real cluster";
}

void LiveFaults::advance() {
  for (; !healing_.empty() && healing_.begin()->first <= history_writer_->now();
       healing_.erase(healing_.begin())) {
    healing_.begin()->second();
  }
  const std::vector<Fault>& faults = scenario_->faults;
  while (injected_ < faults.size() && faults[injected_].at <= history_writer_->now())
    inject(faults[injected_++]);
  std::erase_if(under_way_, [](std::future<void>& task) {
    if (task.wait_for(0s) != std::future_status::ready) return false;
    task.get();
    return true;
  });
}

bool LiveFaults::is_done() const {
  return injected_ == scenario_->faults.size() && healing_.empty() && under_way_.empty();
}

void LiveFaults::inject(const Fault& fault) {
  const Instant now = history_writer_->now();
  props::Fault line{
      .t = now, .kind = fault.kind, .until = now + fault.lasts.value_or(0s), .instance = fault.instance};
  const Config& config = scenario_->config;
  bool took_effect = true;
  if (fault.kind == "crash" || fault.kind == "leave") {
    line.effects.may_lose_commits = fault.kind == "crash";
    took_effect = fault.kind == "crash" ? fleet_->crash(fault.instance) : fleet_->stop(fault.instance);
    if (fault.lasts) healing_.emplace(line.until, [this, &fault] { fleet_->restore(fault.instance); });
    if (!fault.lasts) line.until = std::max(now, next_time_with_an_instance(*scenario_, fault));
  } else if (fault.kind == "freeze") {
    line.effects = {.may_lose_commits = true, .cuts_off_kafka = true};
    took_effect = fleet_->signal(fault.instance, SIGSTOP);
    healing_.emplace(line.until, [this, &fault] { fleet_->signal(fault.instance, SIGCONT); });
  } else if (fault.kind == "join") {
    line.instance = fleet_->add();
  } else if (fault.kind == "expand") {
    line.effects.moves_keys = true;
    under_way_.push_back(
        std::async(std::launch::async, [&] { Admin{config.kafka}.grow(fault.topic, fault.partitions); }));
  } else if (fault.kind == "rebalance") {
    for (const Route& route : config.routes)
      under_way_.push_back(std::async(std::launch::async, force_rebalance, route, config.kafka));
  } else {
    under_way_.push_back(std::async(std::launch::async, &LiveFaults::restart_broker, this, fault, line));
    return;
  }
  history_writer_->write(line);
  if (!took_effect) ineffective_.push_back(fmt::format("{} at {}", fault.kind, duration_to_text(fault.at)));
}

// It ends when the broker is really back. Nothing outside shows whom it cost their place in the group.
void LiveFaults::restart_broker(const Fault& fault, props::Fault line) {
  run_broker_command("stop", fault.broker);
  std::this_thread::sleep_for(line.until - history_writer_->now());
  run_broker_command("start", fault.broker);
  line.until = history_writer_->now();
  line.effects = {.may_lose_commits = true, .cuts_off_kafka = true};
  history_writer_->write(line);
}

void LiveFaults::run_broker_command(const char* verb, int broker) const {
  ChildProcess command{{options_->broker_command, verb, std::to_string(broker)}, log_};
  while (!command.outcome()) std::this_thread::sleep_for(50ms);
  if (command.outcome() == 0) return;
  throw HarnessError{fmt::format("`{} {} {}` ended with the exit code {}", options_->broker_command, verb,
                                 broker, command.outcome().value_or(0))};
}

}  // namespace tarry::sim
