#include "sim/scenario/parse.hpp"

#include "engine/config/config_file.hpp"
#include "engine/config/environment.hpp"
#include "engine/config/validate.hpp"
#include "engine/core/target.hpp"
#include "props/verdict.hpp"
#include "sim/scenario/fields.hpp"
#include "sim/scenario/parse_faults.hpp"
#include "sim/scenario/properties.hpp"
#include "sim/world/subjects.hpp"

namespace tarry::sim {
namespace {

using config::Reader;

Config read_included_config(const Reader& root, const Reader& path, const std::filesystem::path& file,
                            const config::PropertyRule& rule) {
  if (const auto clash = root.find("route")) {
    clash->fail("the routes come from `config`, so there can be none here");
  }
  const std::filesystem::path included = file.parent_path() / path.text();
  if (!std::filesystem::is_regular_file(included)) {
    path.fail(fmt::format("there is no file {}", config::quote(included.string())));
  }
  Config config = config::read_config_file(included, rule);
  config::read_settings(root, config, rule);
  return config;
}

/// Only a workload can say what its records' headers ask for.
void check_schedule_can_be_judged(const Reader& place, const Route& route, const Config& config) {
  for (const Route& other : config.routes) {
    if (other.from == route.from && other.schedule != route.schedule)
      place.fail(fmt::format("in a scenario, the routes that read {} must have the same `schedule`",
                             config::quote(route.from)));
    if (route.schedule != Schedule::none && other.from != route.from &&
        std::ranges::count(topics_of(other), route.from) > 0)
      place.fail(fmt::format("in a scenario, only workloads can write to {}, the source of a schedule",
                             config::quote(route.from)));
  }
}

Config read_engine(const Reader& root, const std::filesystem::path& file, const config::PropertyRule& rule) {
  const std::optional<Reader> path = root.find("config");
  Config config = path ? read_included_config(root, *path, file, rule) : config::read_config(root, rule);
  for (std::size_t i = 0; i < config.routes.size(); ++i) {
    const Reader place = path ? *path : root.list("route")[i];
    within(place, config.routes[i].delay, limits::time);
    check_schedule_can_be_judged(place, config.routes[i], config);
  }
  return engine_only(std::move(config));
}

void read_cluster(const Reader& table, Scenario& scenario) {
  table.expect_keys({"brokers", "latency"});
  if (const auto value = table.find("brokers")) scenario.brokers = read_count(*value, limits::brokers);
  if (const auto value = table.find("latency")) scenario.latency = read_time(*value, limits::latency);
}

std::vector<Topic> read_topics(const Reader& root, const Config& config) {
  std::vector<Topic> topics;
  const auto is_known = [&](const std::string& name) {
    return std::ranges::find(topics, name, &Topic::name) != topics.end();
  };
  for (const Reader& table : read_tables(root, "topic", limits::topics)) {
    table.expect_keys({"name", "partitions"});
    Topic topic{.name = std::string{config::trim(table.at("name").text())}};
    table.at("name").locate([&] { config::check_topic_name(topic.name); });
    if (is_known(topic.name)) {
      table.fail(fmt::format("the topic {} is declared twice", config::quote(topic.name)));
    }
    if (const auto value = table.find("partitions")) {
      topic.partitions = read_count(*value, limits::partitions);
    }
    topics.push_back(topic);
  }
  for (const Route& route : config.routes) {
    for (const std::string& name : topics_of(route)) {
      if (!is_known(name)) topics.push_back({.name = name});
    }
    if (!route.store.empty() && !is_known(route.store))
      topics.push_back({route.store, std::ranges::find(topics, route.from, &Topic::name)->partitions});
  }
  return topics;
}

std::vector<StandIn> read_handlers(const Reader& root, const Config& config) {
  std::vector<StandIn> used;
  for (const Route& route : config.routes) {
    if (const std::optional<std::string> name = handler_name(route)) used.push_back({*name});
  }
  std::vector<StandIn> handlers;
  for (const Reader& table : read_tables(root, "handler", limits::topics)) {
    table.expect_keys({"name", "takes"});
    StandIn handler = read_reference(table.at("name"), used, "route to a handler named");
    if (std::ranges::count(handlers, handler.name, &StandIn::name) > 0) {
      table.fail(fmt::format("the handler {} is declared twice", config::quote(handler.name)));
    }
    if (const auto value = table.find("takes")) handler.takes = read_time(*value);
    handlers.push_back(handler);
  }
  return handlers;
}

ProducerKind read_producer(const Reader& value, const Workload& workload) {
  const auto kind = static_cast<ProducerKind>(value.choice(producer_names()));
  if (kind == ProducerKind::tarry && workload.skew != Duration::zero()) {
    value.fail("Tarry's producer sets its own timestamps, so this workload can have no skew");
  }
  return kind;
}

void read_schedules(const Reader& table, Workload& workload, Schedule schedule) {
  for (const std::string key : {"delay", "cancel", "replace", "garbled"}) {
    const std::optional<Reader> value = table.find(key);
    if (!value) continue;
    if (schedule == Schedule::none)
      value->fail(fmt::format("{} is for a topic that a route with a `schedule` reads", key));
    if (!table.find("delay")) value->fail(fmt::format("{} needs a `delay`", key));
    if (schedule == Schedule::spring && (key == "cancel" || key == "replace"))
      value->fail(fmt::format("Spring's records have no id to {} by", key));
  }
  if (const auto value = table.find("delay")) {
    const std::vector<Reader> ends = table.list("delay");
    if (ends.empty() || ends.size() > 2) value->fail(R"(delay is one duration, or two such as ["1s", "2h"])");
    const auto read = [](const Reader& end) { return within(end, end.signed_duration(), limits::time); };
    workload.delay = Delays{read(ends.front()), read(ends.back())};
    if (workload.delay->least > workload.delay->most) value->fail("the shorter delay comes first");
  }
  if (const auto value = table.find("cancel")) workload.cancel = value->number(0, 1);
  if (const auto value = table.find("replace")) workload.replace = value->number(0, 1);
  if (const auto value = table.find("garbled")) workload.garbled = value->number(0, 1);
}

Workload read_workload(const Reader& table, const Scenario& scenario, const config::PropertyRule& rule) {
  table.expect_keys({"topic", "records", "keys", "start", "rate", "size", "hot", "odd", "skew", "producer",
                     "aborts", "kafka", "delay", "cancel", "replace", "garbled"},
                    {"file"});
  Workload workload{
      .topic = read_reference(table.at("topic"), scenario.topics).name,
      .records = table.at("records").integer(1, limits::records),
  };
  if (const auto value = table.find("keys")) workload.keys = value->integer(1, INT32_MAX);
  if (const auto value = table.find("start")) workload.start = read_time(*value);
  if (const auto value = table.find("size")) {
    workload.size = static_cast<std::int64_t>(value->size());
    if (workload.size > limits::record_size) value->fail("size is past the simulator's limit of 4MiB");
  }
  if (const auto value = table.find("hot")) workload.hot = value->number(0, 1);
  if (const auto value = table.find("odd")) workload.odd = value->number(0, 1);
  if (const auto value = table.find("skew")) workload.skew = read_time(*value);
  if (const auto value = table.find("producer")) workload.producer = read_producer(*value, workload);
  if (const auto value = table.find("aborts")) {
    workload.aborts = value->number(0, 1);
    if (workload.producer != ProducerKind::transactional)
      value->fail(R"(aborts needs producer = "transactional")");
  }
  if (const auto value = table.find("kafka")) {
    workload.kafka = config::read_properties(*value, rule);
  }
  read_schedules(table, workload, schedule_of(workload.topic, scenario));
  if (std::ranges::count(scenario.config.routes, workload.topic, &Route::store) > 0)
    table.at("topic").fail("a workload cannot write to a route's store");
  if (const auto value = table.find("rate")) {
    workload.rate = value->number(1e-6, 1e9);
    if (std::chrono::duration<double>{static_cast<double>(workload.records - 1) / *workload.rate} >
        limits::time) {
      value->fail(fmt::format("at this rate the workload is past the simulator's limit of {}",
                              config::format_duration(limits::time)));
    }
  }
  return workload;
}

std::vector<Workload> read_workloads(const Reader& root, const Scenario& scenario,
                                     const config::PropertyRule& rule) {
  std::vector<Workload> workloads;
  std::int64_t records = 0;
  std::int64_t bytes = 0;
  bool feeds_a_route = false;
  for (const Reader& table : read_tables(root, "workload", limits::workloads)) {
    const Workload& workload = workloads.emplace_back(read_workload(table, scenario, rule));
    records += workload.records;
    bytes += workload.records * workload.size;
    if (records > limits::records || bytes > limits::bytes) {
      table.fail(fmt::format("the workloads are past the limit of {} records or 2GiB", limits::records));
    }
    feeds_a_route =
        feeds_a_route || std::ranges::count(scenario.config.routes, workload.topic, &Route::from) > 0;
  }
  if (!feeds_a_route) {
    root.fail("no [[workload]] writes to a topic that a route reads, so there would be nothing to check");
  }
  return workloads;
}

Expectations read_expectations(const Reader& table) {
  table.expect_keys({"late", "recovery", "duplicates", "dead_lettered", "buffered", "violations"});
  Expectations expect;
  if (const auto value = table.find("late")) expect.late = read_time(*value);
  if (const auto value = table.find("recovery")) expect.recovery = read_time(*value);
  if (const auto value = table.find("duplicates")) expect.duplicates = value->integer(0, INT32_MAX);
  if (const auto value = table.find("buffered")) expect.buffered = value->size();
  if (const auto value = table.find("dead_lettered")) {
    const bool any = config::lower_case(config::trim(value->text())) == "explained";
    expect.dead_lettered = any ? std::nullopt : std::optional<std::size_t>{value->integer(0, INT32_MAX)};
  }
  const config::Names checks = props::check_names();
  for (const Reader& value : table.list("violations")) {
    expect.violations.push_back(checks[value.choice(checks)]);
  }
  return expect;
}

}  // namespace

const config::Names& producer_names() {
  static const config::Names names{"librdkafka", "tarry", "transactional"};
  return names;
}

Scenario parse_scenario(std::string_view text, const std::filesystem::path& file, Venue venue) {
  config::Node document = config::parse_toml(text, file.string());
  // A simulated run depends on no environment, and needs no credentials.
  if (venue == Venue::live) config::expand_environment(document);
  const config::PropertyRule rule = venue == Venue::live ? config::PropertyRule{} : simulation_rule();
  const Reader root{document};
  root.expect_keys({"description", "seed", "instances", "subject", "config", "kafka", "engine", "route",
                    "cluster", "topic", "workload", "handler", "receiver", "fault", "expect"});
  Scenario scenario;
  if (const auto value = root.find("description")) scenario.description = value->text();
  if (const auto value = root.find("seed")) scenario.seed = static_cast<Seed>(value->integer(0, INT64_MAX));
  if (const auto value = root.find("instances")) scenario.instances = read_count(*value, limits::instances);
  if (const auto value = root.find("subject")) {
    scenario.subject = subject_names()[value->choice(subject_names())];
  }
  if (const auto table = root.find("cluster")) read_cluster(*table, scenario);
  scenario.config = read_engine(root, file, rule);
  scenario.topics = read_topics(root, scenario.config);
  scenario.handlers = read_handlers(root, scenario.config);
  if (const auto table = root.find("receiver")) {
    table->expect_keys({"drops_repeats"});
    scenario.drops_repeats = table->at("drops_repeats").boolean();
  }
  scenario.faults = read_faults(root, scenario);
  if (const auto table = root.find("expect")) scenario.expect = read_expectations(*table);
  scenario.workloads = read_workloads(root, scenario, rule);
  return scenario;
}

Scenario load_scenario(const std::filesystem::path& file, Venue venue) {
  return parse_scenario(config::read_text(file), file, venue);
}

}  // namespace tarry::sim
