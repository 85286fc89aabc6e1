#include "sim/scenario/parse.hpp"

#include "engine/config/config_file.hpp"
#include "engine/config/environment.hpp"
#include "engine/config/text_file.hpp"
#include "engine/config/validate.hpp"
#include "sim/scenario/apply_setting.hpp"
#include "sim/scenario/enum_names.hpp"
#include "sim/scenario/parse_expectations.hpp"
#include "sim/scenario/parse_faults.hpp"
#include "sim/scenario/parse_subject.hpp"
#include "sim/scenario/parse_values.hpp"
#include "sim/scenario/parse_workloads.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/scenario/simulation_rule.hpp"

namespace tarry::sim {
namespace {

using config::Reader;

/// Applies the settings, and returns those that are for the routes of the scenario's `config` file.
std::vector<Setting> apply_own_settings(config::Node& document, const std::vector<Setting>& settings) {
  const bool has_config = std::ranges::count(document.children, "config", &config::Node::key) +
                              std::ranges::count(settings, "config", &Setting::path) >
                          0;
  std::vector<Setting> for_included_routes;
  for (const Setting& setting : settings) {
    if (has_config && setting.path.starts_with("route.")) {
      for_included_routes.push_back(setting);
    } else {
      apply_setting(document, setting);
    }
  }
  return for_included_routes;
}

Config read_included_config(const Reader& root, const std::filesystem::path& included,
                            const std::vector<Setting>& settings, const config::ReadOptions& rule) {
  if (const auto conflict = root.find("route")) {
    conflict->fail("the routes come from `config`, so there can be none here");
  }
  config::Node document = config::load_toml(included);
  for (const Setting& setting : settings) apply_setting(document, setting);
  Config config = config::read_config_document(std::move(document), included.parent_path(), rule);
  config::read_settings(root, config, rule);
  return config;
}

/// The checks learn a schedule's due time from the workload that wrote it, in one header format. So only
/// workloads may write to the source of a schedule route, and all its readers must use the same format.
void check_schedule_source(const Reader& place, const Route& route, const Config& config) {
  for (const Route& other : config.routes) {
    if (other.from == route.from && other.schedule != route.schedule)
      place.fail(fmt::format("in a scenario, the routes that read {} must have the same `schedule`",
                             quote(route.from)));
    if (route.schedule != Schedule::none && other.from != route.from &&
        std::ranges::count(route_topics(other), route.from) > 0)
      place.fail(fmt::format("in a scenario, only workloads can write to {}, the source of a schedule",
                             quote(route.from)));
  }
}

Config read_engine_config(const Reader& root, const std::filesystem::path& file,
                          const std::vector<Setting>& for_included_routes, const config::ReadOptions& rule) {
  const std::optional<Reader> path = root.find("config");
  Config config = path ? read_included_config(root, read_path(*path, file), for_included_routes, rule)
                       : config::read_config(root, rule);
  for (std::size_t i = 0; i < config.routes.size(); ++i) {
    const Reader place = path ? *path : root.list("route")[i];
    check_limit(place, config.routes[i].delay, limits::time);
    check_schedule_source(place, config.routes[i], config);
  }
  return without_program_settings(std::move(config));
}

void read_cluster(const Reader& table, Scenario& scenario) {
  table.expect_keys({"brokers", "latency", "auto_create_topics", "max_commit_metadata"});
  if (const auto value = table.find("max_commit_metadata")) scenario.max_commit_metadata = value->size();
  if (const auto value = table.find("auto_create_topics")) scenario.auto_create_topics = value->boolean();
  if (const auto value = table.find("brokers")) scenario.brokers = read_count(*value, limits::brokers);
  if (const auto value = table.find("latency")) scenario.latency = read_time(*value, limits::latency);
}

Topic read_topic(const Reader& table) {
  table.expect_keys({"name", "partitions", "retention", "compact", "max_message", "timestamps"});
  Topic topic{.name = std::string{trim(table.at("name").text())}};
  table.at("name").locate([&] { config::check_topic_name(topic.name); });
  if (const auto value = table.find("partitions")) topic.partitions = read_count(*value, limits::partitions);
  if (const auto value = table.find("retention")) topic.retention = read_time(*value);
  if (const auto value = table.find("compact")) topic.compact = value->boolean();
  if (const auto value = table.find("max_message")) topic.max_message = value->size();
  if (const auto value = table.find("timestamps"))
    topic.timestamps = static_cast<TimestampType>(value->choice(timestamp_type_names));
  return topic;
}

/// Returns the declared topics, followed by the other topics that the routes mention.
std::vector<Topic> read_topics(const Reader& root, const Config& config) {
  std::vector<Topic> topics;
  const auto is_known = [&](const std::string& name) {
    return std::ranges::find(topics, name, &Topic::name) != topics.end();
  };
  for (const Reader& table : read_tables(root, "topic", limits::topics)) {
    const Topic topic = read_topic(table);
    if (is_known(topic.name)) {
      table.fail(fmt::format("the topic {} is declared twice", quote(topic.name)));
    }
    topics.push_back(topic);
  }
  for (const Route& route : config.routes) {
    for (const std::string& name : route_topics(route)) {
      if (!is_known(name)) topics.push_back({.name = name});
    }
    if (!route.store.empty() && !is_known(route.store))
      topics.push_back({route.store, std::ranges::find(topics, route.from, &Topic::name)->partitions});
  }
  return topics;
}

void check_total_partitions(const Reader& root, const Scenario& scenario) {
  int total = 0;
  for (const Topic& topic : scenario.topics) total += final_partitions(scenario, topic.name);
  if (total <= limits::all_partitions) return;
  root.find("topic").value_or(root).fail(fmt::format(
      "the topics are past the simulator's limit of {} partitions in all", limits::all_partitions));
}

std::vector<FakeHandler> read_handlers(const Reader& root, const Config& config) {
  std::vector<FakeHandler> targeted;
  for (const Route& route : config.routes) {
    if (const std::optional<std::string> name = target_handler(route)) targeted.push_back({*name});
  }
  std::vector<FakeHandler> handlers;
  for (const Reader& table : read_tables(root, "handler", limits::topics)) {
    table.expect_keys({"name", "takes"});
    FakeHandler handler = read_reference(table.at("name"), targeted, "route to a handler named");
    if (std::ranges::count(handlers, handler.name, &FakeHandler::name) > 0) {
      table.fail(fmt::format("the handler {} is declared twice", quote(handler.name)));
    }
    if (const auto value = table.find("takes")) handler.takes = read_time(*value);
    handlers.push_back(handler);
  }
  return handlers;
}

}  // namespace

Scenario parse_scenario(std::string_view text, const std::filesystem::path& file, const KnownNames& known,
                        const ParseOptions& options) {
  config::Node document = config::parse_toml(text, file.string());
  const std::vector<Setting> for_included_routes = apply_own_settings(document, options.settings);
  // A simulated run depends on no environment, and needs no credentials.
  const bool live = options.backend == Backend::live;
  if (live) config::expand_environment(document, file.parent_path());
  const config::ReadOptions rule = live ? config::ReadOptions{} : simulation_rule();
  const Reader root{document};
  root.expect_keys({"description", "seed", "instances", "subject", "command", "folder", "env", "config",
                    "kafka", "clusters", "engine", "route", "cluster", "topic", "workload", "handler",
                    "receiver", "fault", "expect"});
  Scenario scenario;
  if (const auto value = root.find("description")) scenario.description = value->text();
  if (const auto value = root.find("seed")) scenario.seed = static_cast<Seed>(value->integer(0, INT64_MAX));
  if (const auto value = root.find("instances")) scenario.instances = read_count(*value, limits::instances);
  read_subject(root, file, known, options, scenario);
  if (const auto table = root.find("cluster")) read_cluster(*table, scenario);
  config::ReadOptions subject_rule = rule;
  const bool served = options.backend == Backend::served;
  if (served || scenario.subject != engine_subject) subject_rule.run_by = config::RunBy::another_program;
  if (!served || root.find("route") || root.find("config"))
    scenario.config = read_engine_config(root, file, for_included_routes, subject_rule);
  if (scenario.command && std::ranges::any_of(scenario.config.routes, [](const Route& route) {
        return target_handler(route).has_value();
      }))
    root.find("route").value_or(root).fail(
        "a program cannot call a `handler:` target; give it a topic or a URL");
  scenario.topics = read_topics(root, scenario.config);
  scenario.handlers = read_handlers(root, scenario.config);
  if (const auto table = root.find("receiver")) {
    table->expect_keys({"drops_repeats"});
    scenario.drops_repeats = table->at("drops_repeats").boolean();
  }
  scenario.faults = read_faults(root, scenario);
  check_total_partitions(root, scenario);
  const bool late_needs_bound =
      scenario.command || (options.late_needs_bound && scenario.subject != engine_subject);
  scenario.expect = read_expectations(root, file, known.checks, late_needs_bound);
  if (!served) scenario.workloads = read_workloads(root, scenario, rule, file);
  return scenario;
}

Scenario load_scenario(const std::filesystem::path& file, const KnownNames& known,
                       const ParseOptions& options) {
  return parse_scenario(config::read_text(file), file, known, options);
}

}  // namespace tarry::sim
