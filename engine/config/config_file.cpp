#include "engine/config/config_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/config/environment.hpp"
#include "engine/config/targets.hpp"

namespace tarry::config {
namespace {

/// TOML reads a dotted name as nested tables, so this joins their keys again.
void add_properties(Properties& properties, const Reader& table, const std::string& prefix,
                    const ReadOptions& options) {
  for (const Reader& entry : table.entries()) {
    const std::string name = prefix + entry.key();
    if (entry.is_table()) {
      add_properties(properties, entry, name + '.', options);
      continue;
    }
    if (options.ignore_property && options.ignore_property(name)) {
      entry.locate([&] { check_property_name(name); });
      continue;
    }
    const std::string& value = entry.text();
    entry.locate([&] {
      if (options.check_property) options.check_property(name, value);
      (options.run_by == RunBy::engine ? check_property : check_valid_property)(name, value);
    });
    if (!properties.emplace(name, value).second) entry.fail(fmt::format("{} is set twice", name));
  }
}

Retry read_retry(const Reader& table) {
  table.expect_keys({"backoff", "max_backoff", "max_attempts", "give_up_after", "outage"});
  Retry retry;
  if (const auto value = table.find("backoff")) retry.backoff = value->duration();
  retry.max_backoff = std::max(retry.max_backoff, retry.backoff);
  if (const auto value = table.find("max_backoff")) {
    retry.max_backoff = value->duration();
    if (!table.find("backoff")) retry.backoff = std::min(retry.backoff, retry.max_backoff);
  }
  if (const auto value = table.find("max_attempts")) retry.max_attempts = value->integer(1, INT32_MAX);
  if (const auto value = table.find("give_up_after")) retry.give_up_after = value->duration();
  if (const auto value = table.find("outage"))
    retry.outage = static_cast<Outage>(value->choice({"count", "wait"}));
  return retry;
}

void read_schedule(const Reader& table, Route& route) {
  if (const auto value = table.find("schedule"))
    route.schedule = static_cast<Schedule>(value->choice(schedule_names()));
  if (const auto value = table.find("store")) route.store = trim(value->text());
  if (const auto value = table.find("grace")) route.grace = value->duration();
  for (const Reader& target : table.list("targets")) route.targets.emplace_back(trim(target.text()));
}

Route read_route(const Reader& table, const ReadOptions& options) {
  table.expect_keys({"from",        "to",        "delay",      "name",        "group",        "ordering",
                     "retry",       "guarantee", "on_give_up", "partitioner", "settle",       "concurrency",
                     "dead_letter", "timeout",   "amqp",       "http",        "tls",          "schedule",
                     "store",       "targets",   "grace",      "start",       "lossy_source", "rate"});

  Route route;
  route.from = trim(table.at("from").text());
  if (table.find("to") || options.run_by == RunBy::engine) read_target(table, route, options.for_simulation);
  if (const auto value = table.find("delay")) route.delay = value->duration();
  if (const auto value = table.find("name")) route.name = trim(value->text());
  if (const auto value = table.find("group")) route.group = trim(value->text());
  if (const auto value = table.find("ordering")) {
    route.ordering = static_cast<Ordering>(value->choice(ordering_names()));
  }
  if (const auto value = table.find("retry")) route.retry = read_retry(*value);
  if (const auto value = table.find("partitioner")) {
    route.partitioner = static_cast<KeyHash>(value->choice(key_hash_names()));
  }
  if (const auto value = table.find("settle")) route.settle = value->duration();
  if (const auto value = table.find("concurrency")) {
    route.concurrency = static_cast<int>(value->integer(1, max_concurrency));
  }
  if (const auto value = table.find("on_give_up")) {
    route.on_give_up = static_cast<GiveUp>(value->choice(give_up_names()));
  }
  if (const auto value = table.find("dead_letter")) route.dead_letter = trim(value->text());
  if (const auto value = table.find("guarantee")) {
    route.guarantee = static_cast<Guarantee>(value->choice(guarantee_names()));
  }
  if (const auto value = table.find("start")) route.start = trim(value->text());
  if (const auto value = table.find("lossy_source")) route.lossy_source = value->boolean();
  if (const auto value = table.find("rate")) route.rate = value->number(min_rate, max_rate);
  read_schedule(table, route);
  return route;
}

void read_engine(const Reader& table, Config& config, bool for_simulation) {
  table.expect_keys({"max_buffered", "metrics", "log_format", "shutdown_timeout"});
  if (const auto value = table.find("max_buffered")) {
    config.max_buffered = value->size();
    value->locate([&] { check_max_buffered(config.max_buffered); });
  }
  if (const auto value = table.find("shutdown_timeout")) config.shutdown_timeout = value->duration();
  // Only the `tarry` program uses the next two settings, so a simulation does not need their variables to be
  // set.
  const auto find_program_setting = [&](const char* key) {
    const std::optional<Reader> value = table.find(key);
    return value && for_simulation && value->as_written().find("${") != std::string::npos ? std::nullopt
                                                                                          : value;
  };
  if (const auto value = find_program_setting("metrics"); value && !value->text().empty()) {
    const std::string& text = value->text();
    config.metrics = value->locate([&] { return parse_listen_address(text); });
  }
  if (const auto value = find_program_setting("log_format"))
    config.log_format = static_cast<LogFormat>(value->choice({"text", "json"}));
}

}  // namespace

const Names& ordering_names() {
  static const Names names{"key", "partition", "none"};
  return names;
}

const Names& key_hash_names() {
  static const Names names{"murmur2", "crc32", "none", "fnv1a", "auto"};
  return names;
}

const Names& give_up_names() {
  static const Names names{"block", "dead-letter", "drop"};
  return names;
}

const Names& guarantee_names() {
  static const Names names{"at-least-once", "exactly-once"};
  return names;
}

const Names& schedule_names() {
  static const Names names{"none", "tarry", "spring", "etf1"};
  return names;
}

Properties read_properties(const Reader& table, const ReadOptions& options) {
  Properties properties;
  add_properties(properties, table, "", options);
  return properties;
}

void read_settings(const Reader& root, Config& config, const ReadOptions& options) {
  if (const auto table = root.find("kafka")) {
    for (auto& [name, value] : read_properties(*table, options)) config.kafka[name] = std::move(value);
  }
  if (const auto clusters = root.find("clusters")) {
    for (const Reader& table : clusters->entries())
      config.clusters[table.key()] = read_properties(table, options);
  }
  if (const auto table = root.find("engine")) read_engine(*table, config, options.for_simulation);
}

Config read_config(const Reader& root, const ReadOptions& options) {
  Config config;
  read_settings(root, config, options);
  for (const Reader& table : root.list("route")) {
    const Route route = read_route(table, options);
    try {
      add_route(config.routes, route, options.run_by);
      check_target_cluster(config.routes.back(), config);
    } catch (const RouteKeyError& error) {
      table.find(error.key).value_or(table).fail(error.what());
    } catch (const ConfigError& error) {
      table.fail(error.what());
    }
  }
  if (config.routes.empty()) root.fail("there is no [[route]]");
  return config;
}

Config read_config_document(Node document, const std::filesystem::path& folder, const ReadOptions& options) {
  expand_environment(document, folder);
  const Reader root{document};
  root.expect_keys({"kafka", "clusters", "engine", "route"});
  return read_config(root, options);
}

Config read_config_file(const std::filesystem::path& file, const ReadOptions& options) {
  return read_config_document(load_toml(file), file.parent_path(), options);
}

}  // namespace tarry::config

tarry::Config tarry::load_config(const std::filesystem::path& file) { return config::read_config_file(file); }
