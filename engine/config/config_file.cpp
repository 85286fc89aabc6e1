#include "engine/config/config_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/config/text.hpp"
#include "engine/config/validate.hpp"

namespace tarry::config {
namespace {

void add_properties(Properties& properties, const Reader& table, const std::string& prefix,
                    const PropertyRule& rule) {
  for (const Reader& entry : table.entries()) {
    const std::string name = prefix + entry.key();
    if (entry.is_table()) {
      add_properties(properties, entry, name + '.', rule);
      continue;
    }
    const std::string& value = entry.text();
    entry.locate([&] {
      if (rule) rule(name, value);
      check_property(name, value);
    });
    if (!properties.emplace(name, value).second) entry.fail(fmt::format("{} is set twice", name));
  }
}

/// For a key of which this version has only the first value.
void expect_default(const Reader& table, std::string_view key, const Names& values) {
  const std::optional<Reader> value = table.find(key);
  if (value && value->choice(values) != 0) {
    value->fail(fmt::format("{} = {} is not supported by this version of Tarry", key, quote(value->text())));
  }
}

Retry read_retry(const Reader& table) {
  table.expect_keys({"backoff", "max_backoff", "max_attempts", "give_up_after"});
  Retry retry;
  if (const auto value = table.find("backoff")) retry.backoff = value->duration();
  retry.max_backoff = std::max(retry.max_backoff, retry.backoff);
  if (const auto value = table.find("max_backoff")) {
    retry.max_backoff = value->duration();
    if (!table.find("backoff")) retry.backoff = std::min(retry.backoff, retry.max_backoff);
  }
  if (const auto value = table.find("max_attempts")) retry.max_attempts = value->integer(1, INT32_MAX);
  if (const auto value = table.find("give_up_after")) retry.give_up_after = value->duration();
  return retry;
}

Route read_route(const Reader& table) {
  table.expect_keys({"from", "to", "delay", "name", "group", "ordering", "retry", "guarantee", "on_give_up",
                     "partitioner", "settle", "concurrency", "dead_letter"},
                    {"amqp", "schedule"});
  expect_default(table, "guarantee", {"at-least-once", "exactly-once"});

  Route route;
  route.from = trim(table.at("from").text());
  route.to = trim(table.at("to").text());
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
  return route;
}

}  // namespace

const Names& ordering_names() {
  static const Names names{"key", "partition", "none"};
  return names;
}

const Names& key_hash_names() {
  static const Names names{"murmur2", "crc32", "none"};
  return names;
}

const Names& give_up_names() {
  static const Names names{"block", "dead-letter", "drop"};
  return names;
}

Properties read_properties(const Reader& table, const PropertyRule& rule) {
  Properties properties;
  add_properties(properties, table, "", rule);
  return properties;
}

void read_settings(const Reader& root, Config& config, const PropertyRule& rule) {
  if (const auto table = root.find("kafka")) {
    for (auto& [name, value] : read_properties(*table, rule)) config.kafka[name] = std::move(value);
  }
  if (const auto table = root.find("engine")) {
    table->expect_keys({"max_buffered"});
    if (const auto value = table->find("max_buffered")) {
      config.max_buffered = value->size();
      value->locate([&] { check_max_buffered(config.max_buffered); });
    }
  }
}

Config read_config(const Reader& root, const PropertyRule& rule) {
  Config config;
  read_settings(root, config, rule);
  for (const Reader& table : root.list("route")) {
    const Route route = read_route(table);
    table.locate([&] { add_route(config.routes, route); });
  }
  if (config.routes.empty()) root.fail("there is no [[route]]");
  return config;
}

Config read_config_file(const std::filesystem::path& file, const PropertyRule& rule) {
  const Node document = load_toml(file);
  const Reader root{document};
  root.expect_keys({"kafka", "engine", "route"});
  return read_config(root, rule);
}

}  // namespace tarry::config

tarry::Config tarry::load_config(const std::filesystem::path& file) { return config::read_config_file(file); }
