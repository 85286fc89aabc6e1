#include "engine/config/validate.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "engine/base/target.hpp"
#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/config/targets.hpp"
#include "engine/formats/start_position.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/property_rules.hpp"

namespace tarry::config {
namespace {

constexpr std::size_t max_routes = 256;
constexpr std::size_t max_targets = 256;
constexpr std::size_t max_topic_name_size = 249;
constexpr std::size_t min_buffered = std::size_t{16} << 10;

/// Calls `check`, and attributes any ConfigError from it to `key`, unless the error already names a key.
void blame_key(const char* key, auto check) {
  try {
    check();
  } catch (const RouteKeyError&) {
    throw;
  } catch (const ConfigError& error) {
    throw RouteKeyError{key, error.what()};
  }
}

void check_dead_letter(const Route& route) {
  // A route that blocks uses the topic for the records that an operator skips.
  if (route.on_give_up == (route.dead_letter.empty() ? GiveUp::dead_letter : GiveUp::drop)) {
    throw ConfigError{
        route.dead_letter.empty()
            ? R"(on_give_up = "dead-letter" needs a topic in dead_letter)"
            : R"(dead_letter would never be used: remove it, or set on_give_up = "dead-letter")"};
  }
  if (route.dead_letter.empty()) return;
  check_topic_name(route.dead_letter);
  if (std::ranges::count(topics_of(route), route.dead_letter) > 1) {
    throw ConfigError{"dead_letter must be a topic other than the route's source and target"};
  }
}

void check_schedule(const Route& route) {
  if (route.schedule != Schedule::etf1 && !route.targets.empty())
    throw RouteKeyError{"targets", R"(`targets` is for schedule = "etf1")"};
  if (route.schedule == Schedule::none) {
    if (route.store.empty() && route.grace == Route{}.grace) return;
    throw ConfigError{"`store` and `grace` are for a route with a `schedule`"};
  }
  if (route.delay != Duration::zero()) throw ConfigError{"a route has either a `delay` or a `schedule`"};
  if (route.grace < Duration::zero() || route.grace > std::chrono::hours{1})
    throw RouteKeyError{"grace", "grace must be from 0 to 1h"};
  if (route.targets.size() > max_targets)
    throw ConfigError{fmt::format("more than the limit of {} targets", max_targets)};
  blame_key("targets", [&] { std::ranges::for_each(route.targets, check_topic_name); });
  try {
    check_topic_name(route.store);
  } catch (const ConfigError& error) {
    throw RouteKeyError{"store", fmt::format("the route's `store`: {}", error.what())};
  }
}

/// Checks that `user`, which may be `route` itself, does not use the store of `route` for anything else.
void check_store_not_shared(const Route& route, const Route& user) {
  if (route.store.empty()) return;
  if (std::ranges::count(topics_of(user), route.store) > 0 || (&route != &user && user.store == route.store))
    throw ConfigError{fmt::format("{} is the store of the route {}, and can serve nothing else",
                                  quote(route.store), quote(route.name))};
}

void check_route(const Route& route, RunBy run_by) {
  blame_key("from", [&] { check_topic_name(route.from); });
  if (run_by == RunBy::engine || !route.to.empty()) blame_key("to", [&] { check_target(route); });
  if (route.guarantee == Guarantee::exactly_once && !has_kafka_target(route)) {
    throw RouteKeyError{
        "guarantee",
        R"(guarantee = "exactly-once" needs a Kafka topic as the target. Any other target must drop repeats itself, by their id)"};
  }
  if (const auto cluster = target_cluster(route); cluster && route.guarantee == Guarantee::exactly_once) {
    throw RouteKeyError{
        "guarantee",
        fmt::format(
            R"(guarantee = "exactly-once" cannot reach the cluster {}, because a transaction covers only one cluster)",
            quote(*cluster))};
  }
  if (route.rate && (std::isnan(*route.rate) || *route.rate < min_rate || *route.rate > max_rate))
    throw RouteKeyError{"rate", fmt::format("rate must be from {} to {}", min_rate, max_rate)};
  blame_key(route.dead_letter.empty() ? "on_give_up" : "dead_letter", [&] { check_dead_letter(route); });
  blame_key("name", [&] { check_identifier(route.name, "name"); });
  blame_key("group", [&] { check_identifier(route.group, "group"); });
  blame_key("schedule", [&] { check_schedule(route); });
  blame_key("store", [&] { check_store_not_shared(route, route); });
  blame_key("start", [&] { formats::parse_start_position(route.start); });
  blame_key("retry", [&] { check_retry(route.retry); });
  for (const auto& [what, length] : {std::pair{"delay", route.delay}, std::pair{"settle", route.settle}}) {
    if (length < Duration::zero() || length > max_duration) {
      throw ConfigError{fmt::format("{} must be from 0 to 100 years", what)};
    }
  }
  if (route.concurrency < 1 || route.concurrency > max_concurrency) {
    throw ConfigError{fmt::format("concurrency must be from 1 to {}", max_concurrency)};
  }
}

/// Where a route can write a record with no wait. That includes its dead-letter topic.
std::vector<std::string> immediate_outputs(const Route& route) {
  if (route.delay > Duration::zero()) return {};
  // A schedule route sends a record at once if its due time has passed, as it has after one round.
  std::vector<std::string> topics = topics_of(route);
  topics.erase(topics.begin());
  return topics;
}

/// Whether the routes can carry a record from the topic `start` to the topic `goal`.
bool leads_to(const std::vector<Route>& routes, const std::string& start, const std::string& goal,
              auto outputs_of) {
  std::set<std::string> reached{start};
  for (std::size_t known = 0; known != reached.size();) {
    known = reached.size();
    for (const Route& route : routes) {
      if (reached.contains(route.from))
        std::ranges::copy(outputs_of(route), std::inserter(reached, reached.end()));
    }
  }
  return reached.contains(goal);
}

}  // namespace

void check_identifier(const std::string& identifier, const char* what) {
  const bool has_control =
      std::ranges::any_of(identifier, [](unsigned char c) { return c < ' ' || c == 0x7F; });
  if (has_control || identifier.size() > max_topic_name_size + sizeof "tarry.") {
    throw ConfigError{
        fmt::format("the {} {} is too long or has a control character", what, quote(identifier))};
  }
}

void check_topic_name(const std::string& name) {
  if (name.empty() || name == "." || name == ".." || name.size() > max_topic_name_size ||
      name.find_first_not_of(topic_name_characters) != std::string::npos) {
    throw ConfigError{
        fmt::format("{} is not a topic name: Kafka allows 1 to {} of a-z, A-Z, 0-9, '.', '_' and '-'",
                    quote(name), max_topic_name_size)};
  }
}

std::pair<std::string, std::string> split_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  // The message does not quote the text, which may be a password.
  if (equals == std::string_view::npos) throw ConfigError{"expected name=value"};
  return {std::string{trim(text.substr(0, equals))}, std::string{trim(text.substr(equals + 1))}};
}

void check_property_name(const std::string& name) {
  if (name.find('\0') != std::string::npos || !kafka::is_property(name)) {
    throw ConfigError{fmt::format("librdkafka {} has no property {}{}", rd_kafka_version_str(), quote(name),
                                  suggestion(name, kafka::property_names()))};
  }
}

void check_valid_property(const std::string& name, const std::string& value) {
  check_property_name(name);
  kafka::make_conf({{name, value}});
}

void check_property(const std::string& name, const std::string& value) {
  check_property_name(name);
  kafka::check_property(name, value);
}

void check_max_buffered(std::size_t bytes) {
  if (bytes < min_buffered) {
    throw ConfigError{fmt::format("max_buffered is {}, and must be at least {}", format_size(bytes),
                                  format_size(min_buffered))};
  }
}

void check_retry(const Retry& retry) {
  if (retry.backoff <= Duration::zero() || retry.max_backoff < retry.backoff ||
      retry.max_backoff > max_duration) {
    throw ConfigError{"backoff must be above zero, and max_backoff from backoff to 100 years"};
  }
  if (retry.max_attempts.value_or(1) < 1) throw ConfigError{"max_attempts must be at least 1"};
  const Duration limit = retry.give_up_after.value_or(Duration::zero());
  if (limit < Duration::zero() || limit > max_duration) {
    throw ConfigError{"give_up_after must be from 0 to 100 years"};
  }
}

void check_brokers(const Properties& properties) {
  if (!properties.contains("bootstrap.servers") && !properties.contains("metadata.broker.list")) {
    throw ConfigError{"no broker is named: set the Kafka property bootstrap.servers"};
  }
}

std::string parse_listen_address(std::string_view text) {
  text = trim(text);
  const std::size_t colon = text.rfind(':');
  const std::string_view host = text.substr(0, colon);
  const std::string_view digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const std::uint16_t port = parse_number<std::uint16_t>(digits).value_or(0);
  if (port == 0 || host.find_first_of(", +") != std::string_view::npos) {
    throw ConfigError{
        fmt::format(R"({} is not an address and a port, such as "127.0.0.1:9464")", quote(text))};
  }
  return fmt::format("{}:{}", host.empty() ? "0.0.0.0" : host, port);
}

void add_route(std::vector<Route>& routes, Route route, RunBy run_by) {
  if (routes.size() == max_routes) {
    throw ConfigError{fmt::format("more than the limit of {} routes", max_routes)};
  }
  route.to = with_lower_case_scheme(route.to);
  if (route.name.empty()) route.name = route.from;
  if (route.group.empty()) route.group = "tarry." + route.name;
  if (!route.on_give_up) route.on_give_up = route.dead_letter.empty() ? GiveUp::block : GiveUp::dead_letter;
  if (route.store.empty() && route.schedule != Schedule::none) route.store = route.group + ".schedules";
  std::ranges::sort(route.targets);
  route.targets.erase(std::ranges::unique(route.targets).begin(), route.targets.end());
  std::erase(route.targets, target_topic(route));
  check_route(route, run_by);
  for (const Route& other : routes) {
    if (other.name == route.name) {
      throw ConfigError{
          fmt::format("two routes are named {}; give one a `name` of its own", quote(route.name))};
    }
    if (other.group == route.group && run_by == RunBy::engine) {
      throw ConfigError{fmt::format("two routes use the group {}; each needs its own", quote(route.group))};
    }
    check_store_not_shared(route, other);
    check_store_not_shared(other, route);
  }
  for (const std::string& topic : target_topics(route)) {
    if (!leads_to(routes, topic, route.from, target_topics)) continue;
    throw ConfigError{fmt::format("records would go round in a circle: {} leads back to {}", quote(topic),
                                  quote(route.from))};
  }
  for (const std::string& topic : immediate_outputs(route)) {
    if (!leads_to(routes, topic, route.from, immediate_outputs)) continue;
    throw ConfigError{
        fmt::format("dead letters would go round in a circle with no `delay` in it: {} leads back to {}",
                    quote(topic), quote(route.from))};
  }
  routes.push_back(std::move(route));
}

void check_target_cluster(const Route& route, const Config& config) {
  const std::optional<std::string> name = target_cluster(route);
  if (!name) return;
  const auto cluster = config.clusters.find(*name);
  if (cluster == config.clusters.end())
    throw RouteKeyError{
        "to", fmt::format("there is no table [clusters.{}] for the route {}", *name, quote(route.name))};
  const auto brokers_of = [](const Properties& properties) {
    return kafka::property(*kafka::make_conf(properties), "bootstrap.servers").value_or("");
  };
  if (brokers_of(cluster->second).empty())
    throw RouteKeyError{"to",
                        fmt::format("[clusters.{}] names no broker: set bootstrap.servers there", *name)};
  if (brokers_of(cluster->second) == brokers_of(config.kafka) && target_topic(route) == route.from)
    throw RouteKeyError{
        "to",
        fmt::format("records would go round in a circle: the cluster {} is the source's own", quote(*name))};
}

Config validated(Config config) {
  for (const auto& [cluster, properties] : config.clusters) {
    for (const auto& [name, value] : properties) check_property(name, value);
  }
  for (const auto& [name, value] : config.kafka) check_property(name, value);
  check_max_buffered(config.max_buffered);
  for (Route& route : std::exchange(config.routes, {})) add_route(config.routes, std::move(route));
  return config;
}

void check_runnable(const Config& config) {
  if (config.routes.empty()) throw ConfigError{"there is no route"};
  check_brokers(config.kafka);
  for (const Route& route : config.routes) check_target_cluster(route, config);
}

}  // namespace tarry::config
