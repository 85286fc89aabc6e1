#include "sim/run/scenario_spec.hpp"

#include <algorithm>

#include "sim/run/judge.hpp"
#include "sim/runtime/network.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

props::Ordering to_spec_ordering(Ordering ordering) {
  if (ordering == Ordering::key) return props::Ordering::key;
  return ordering == Ordering::partition ? props::Ordering::partition : props::Ordering::none;
}

props::Target to_spec_target(TargetKind kind) {
  using enum props::Target;
  return std::array{kafka, handler, amqp, http}.at(static_cast<std::size_t>(kind));
}

/// Another subject has librdkafka's defaults, where the engine has shorter ones of its own.
props::Timing timing_of(const Scenario& scenario) {
  Properties properties = scenario.config.kafka;
  const bool is_engine = scenario.subject == engine_subject;
  if (!is_engine) properties.try_emplace("topic.metadata.refresh.interval.ms", "300000");
  const bool keeps_short_backoff = is_engine && !properties.contains("reconnect.backoff.ms");
  const auto backoff =
      properties.try_emplace("reconnect.backoff.max.ms", keeps_short_backoff ? "1000" : "10000").first;
  const ClientTimeouts timeouts = client_timeouts(properties);
  return {.round_trip = 2 * Network::with_max_jitter(scenario.latency),
          .session = timeouts.session,
          .heartbeat = timeouts.heartbeat,
          .metadata_refresh = partition_count_interval(properties),
          .reconnect_backoff = std::chrono::milliseconds{std::stoll(backoff->second)},
          // The engine's producer has a `request.timeout.ms` of its own.
          .request = std::min<Duration>(timeouts.request, 10s)};
}

/// Enough for a subject that fetches, sends and commits each record on its own.
Duration time_per_record(const Scenario& scenario, const Route& route, Duration round_trip) {
  Duration time = 5ms + (4 * round_trip) + handler_time(scenario, route) + send_interval(route).value_or(0s);
  if (targets_kafka(route)) time += producer_linger(scenario.config.kafka);
  if (route.guarantee == Guarantee::exactly_once) time += 10ms + (12 * round_trip);
  return time;
}

props::Route spec_of(const Scenario& scenario, const Route& route, Duration round_trip) {
  const bool is_engine = scenario.subject == engine_subject;
  return {
      .name = route.name,
      .from = route.from,
      .delay = route.delay,
      .ordering = to_spec_ordering(route.ordering),
      .target = to_spec_target(target_kind(route)),
      .target_topics = delivery_topics(route),
      .dead_letter = route.dead_letter,
      .store = route.store,
      .command_topic = is_engine ? command_topic(route) : "",
      .group = route.group,
      .exactly_once = route.guarantee == Guarantee::exactly_once,
      .scheduled = route.schedule != Schedule::none,
      .grace = is_engine ? std::optional{route.grace} : std::nullopt,
      .waits_for_due_time = is_engine || route.delay > Duration::zero() || route.schedule != Schedule::none,
      .names_source = is_engine,
      .gives_up = route.on_give_up != GiveUp::block,
      .max_attempts = route.retry.max_attempts,
      .give_up_after = route.retry.give_up_after,
      .waits_out_outages = route.retry.outage == Outage::wait,
      .searches_all_partitions = searches_all_partitions(route),
      .max_backoff = route.retry.max_backoff,
      .concurrency = static_cast<std::size_t>(target_kind(route) == TargetKind::amqp ? route.amqp.window
                                                                                     : route.concurrency),
      .longest_call = longest_call(scenario, route),
      .time_per_record = time_per_record(scenario, route, round_trip),
      .partition_buffer = partition_budget(scenario, route),
      .settle = route.settle,
      .only_consumes = only_consumes(route),
      .send_interval = send_interval(route),
  };
}

}  // namespace

props::Spec spec_of(const Scenario& scenario, bool live) {
  const Expectations& expect = scenario.expect;
  props::Spec spec{.timing = timing_of(scenario),
                   .late = expect.late,
                   .late_max = expect.late_max,
                   .commit_lag = expect.commit_lag,
                   .recovery = expect.recovery,
                   .duplicates = expect.duplicates,
                   .buffered = expect.buffered,
                   .dead_lettered = expect.dead_lettered,
                   .skipped_checks = checks_other_than(expect.checks, expect.violations),
                   .expected_violations = expect.violations,
                   .observes_stores = !live};
  if (!expect.command) std::erase(spec.skipped_checks, props::custom_check);
  for (const Route& route : scenario.config.routes)
    spec.routes.push_back(spec_of(scenario, route, spec.timing.round_trip));
  return spec;
}

}  // namespace tarry::sim
