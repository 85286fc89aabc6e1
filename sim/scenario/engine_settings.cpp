#include "sim/scenario/engine_settings.hpp"

#include <map>

#include "engine/base/command.hpp"
#include "engine/base/target.hpp"
#include "engine/config/config_file.hpp"
#include "engine/config/validate.hpp"
#include "engine/core/dispatch/dispatcher.hpp"
#include "engine/core/dispatch/retry.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/properties.hpp"
#include "sim/scenario/simulation_rule.hpp"

namespace tarry::sim {
namespace {

Duration milliseconds_property(const kafka::Conf& conf, const char* name) {
  return std::chrono::ceil<Duration>(
      std::chrono::duration<double, std::milli>{std::stod(kafka::property(*conf, name).value_or("0"))});
}

/// Asking librdkafka is slow, and a search asks the same few thousand questions millions of times. Each
/// caller's lambda has its own type, and so its own answers.
template <typename Question, typename Ask>
auto memoized(const Question& question, const Ask& ask) {
  thread_local std::map<Question, decltype(ask())> answers;
  auto found = answers.find(question);
  if (found == answers.end()) found = answers.emplace(question, ask()).first;
  return found->second;
}

ClientTimeouts read_timeouts(const Properties& properties) {
  const auto [session, heartbeat, metadata_refresh, request, rebalance, transaction] =
      kafka::timeouts(properties);
  // Under KIP-848 the brokers set these two, and have Kafka's defaults.
  if (kafka::property(*kafka::make_conf(properties), "group.protocol") == "consumer")
    return {
        std::chrono::seconds{45}, std::chrono::seconds{5}, metadata_refresh, request, rebalance, transaction};
  return {session, heartbeat, metadata_refresh, request, rebalance, transaction};
}

}  // namespace

ClientTimeouts client_timeouts(const Properties& properties) {
  return memoized(properties, [&] { return read_timeouts(properties); });
}

bool supports_consumer_protocol() {
  static const bool is_supported = kafka::property(*kafka::make_conf({}), "group.protocol").has_value();
  return is_supported;
}

Duration partition_count_interval(const Properties& properties) {
  return kafka::recount_interval(kafka::timeouts(properties));
}

Duration producer_linger(const Properties& properties) {
  return memoized(properties, [&] {
    return milliseconds_property(kafka::producer_conf("any", {}, properties), "linger.ms");
  });
}

Duration consumer_fetch_wait(const Properties& properties, std::size_t prefetch_bytes) {
  return memoized(std::pair{prefetch_bytes, properties}, [&] {
    return milliseconds_property(kafka::consumer_conf({.group = "any"}, properties, prefetch_bytes),
                                 "fetch.wait.max.ms");
  });
}

std::optional<Duration> total_backoff(const Route& route) { return core::time_to_give_up(route.retry); }

std::size_t concurrent_retries(const Route& route) {
  // An exactly-once route runs one transaction at a time, and each retry needs its own.
  if (route.guarantee == Guarantee::exactly_once) return 1;
  return concurrency_of(route).value_or(core::Dispatcher::max_isolated_sends_in_flight);
}

bool engine_accepts_property(const std::string& name, const std::string& value) {
  try {
    config::check_property(name, value);
    return true;
  } catch (const ConfigError&) {
    return false;
  }
}

std::string command_topic(const Route& route) { return command_topic_of(route); }

void add_validated_route(std::vector<Route>& routes, Route route) {
  config::add_route(routes, std::move(route));
}

Config load_engine_config(const std::filesystem::path& file) {
  return without_program_settings(config::read_config_file(file, simulation_rule()));
}

}  // namespace tarry::sim
