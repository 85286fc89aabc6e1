#include "sim/explore/generate.hpp"

#include <algorithm>

#include "sim/explore/assumptions.hpp"
#include "sim/explore/bounds.hpp"
#include "sim/explore/draw.hpp"
#include "sim/explore/generate_faults.hpp"
#include "sim/explore/simplify.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using namespace draw;

/// A user's subject may not be written for static membership or KIP-848, so it gets those only from its own
/// file.
void draw_group_properties(Properties& properties, bool basic_only) {
  if (percent(15) && !basic_only) properties["group.instance.id"] = "static";
  if (percent(15) && !basic_only && supports_consumer_protocol()) {
    properties["group.protocol"] = "consumer";
    return;
  }
  if (percent(40)) properties["partition.assignment.strategy"] = one_of({"range", "roundrobin"});
  if (percent(15)) return;  // Kafka's default timeouts.
  properties["session.timeout.ms"] = one_of({"6000", "6000", "6000", "10000"});
  properties["heartbeat.interval.ms"] = one_of({"1000", "1000", "2000"});
  if (percent(10)) properties["max.poll.interval.ms"] = "15000";
}

Properties draw_properties(bool basic_only) {
  Properties properties{
      {"topic.metadata.refresh.interval.ms", one_of({"2000", "5000", "10000"})},
  };
  draw_group_properties(properties, basic_only);
  if (percent(10)) properties["compression.type"] = one_of({"gzip", "snappy", "lz4", "zstd"});
  if (percent(15)) properties["linger.ms"] = one_of({"5", "50"});
  if (percent(35)) properties["partitioner"] = one_of({"consistent_random", "fnv1a_random"});
  return properties;
}

void draw_failure_policy(Route& route) {
  if (percent(50)) route.retry.max_attempts = one_of({1, 2, 3, 10});
  if (route.retry.max_attempts && percent(25)) route.retry.outage = Outage::wait;
  if (percent(35)) route.retry.give_up_after = one_of<Duration>({300ms, 4s, 20s});
  route.on_give_up = one_of({GiveUp::block, GiveUp::dead_letter, GiveUp::dead_letter, GiveUp::drop});
  if (route.on_give_up == GiveUp::dead_letter || (route.on_give_up == GiveUp::block && percent(50)))
    route.dead_letter = "dead";
}

void draw_non_kafka_target(Route& route) {
  route.to = one_of({"handler:work", "amqp://peer", "http://peer"});
  const int at_once = one_of({1, 4, 16, 100});
  if (target_kind(route) == TargetKind::amqp) {
    route.amqp = {one_of({"", "devices", "by-key.{key}"}), one_of({"{topic}", "{key}"}),
                  percent(30) ? at_once : Amqp{}.window};
  } else {
    route.concurrency = at_once;
  }
  if (targets_url(route) && percent(40)) route.timeout = 2s;
}

/// Routes that read the same topic must have the same header format. Only workloads may write schedules, so a
/// route that reads the first route's target, "out", is never a schedule route.
void draw_route_schedule(Route& route, const Config& config) {
  const auto same_source = std::ranges::find(config.routes, route.from, &Route::from);
  if (same_source != config.routes.end()) {
    route.schedule = same_source->schedule;
  } else if (route.from != "out" && percent(35)) {
    route.schedule =
        one_of({Schedule::tarry, Schedule::tarry, Schedule::tarry, Schedule::spring, Schedule::etf1});
  }
  if (route.schedule == Schedule::none) return;
  route.delay = {};
  if (percent(25)) route.grace = one_of<Duration>({0s, 2ms, 1s});
  if (route.schedule == Schedule::etf1 && targets_kafka(route) && percent(60)) route.targets = {"elsewhere"};
}

KeyHash key_hash_of(const Properties& properties) {
  if (!properties.contains("partitioner")) return KeyHash::murmur2;
  return properties.at("partitioner").starts_with("fnv1a") ? KeyHash::fnv1a : KeyHash::crc32;
}

/// A user's route may name a partitioner that the user's Kafka properties do not.
void place_keys_as_route_expects(Workload& workload, const Route& route, const Config& config) {
  if (config.kafka.contains("partitioner")) return;
  if (route.partitioner == KeyHash::crc32) workload.kafka["partitioner"] = "consistent_random";
  if (route.partitioner == KeyHash::fnv1a) workload.kafka["partitioner"] = "fnv1a_random";
}

Config draw_config(bool basic_only) {
  Config config{.kafka = draw_properties(basic_only)};
  if (percent(30)) config.max_buffered = one_of<std::size_t>({16 << 10, 64 << 10, 256 << 10});
  // A second route may be independent, share a source or a target with the first, or read the first's target.
  using SourceAndTarget = std::pair<const char*, const char*>;
  std::vector<SourceAndTarget> route_ends{{"in", "out"}};
  if (percent(20)) {
    // The last two put several copies of a record in one topic. Only the engine's client ids and added
    // headers tell the checks which copy is which.
    route_ends.push_back(
        basic_only
            ? one_of<SourceAndTarget>({{"in-2", "out-2"}, {"in", "out-2"}, {"in-2", "out"}})
            : one_of<SourceAndTarget>(
                  {{"in-2", "out-2"}, {"in", "out-2"}, {"in-2", "out"}, {"in", "out"}, {"out", "out-2"}}));
  }
  for (const auto& [source, target] : route_ends) {
    Route route{
        .from = source,
        .to = target,
        .delay = one_of<Duration>({0s, 0s, 50ms, 1500ms, 5s, 20s}),
        .name = config.routes.empty() ? "" : "second",
        .ordering = one_of({Ordering::key, Ordering::key, Ordering::key, Ordering::partition,
                            Ordering::partition, Ordering::none}),
    };
    if (percent(30)) route.partitioner = key_hash_of(config.kafka);
    if (percent(25)) route.retry = one_of<Retry>({{10ms, 100ms}, {500ms, 2s}, {2s, 2s}});
    if (!basic_only && route.to != route_ends.back().first && percent(50)) draw_non_kafka_target(route);
    if (!basic_only && targets_kafka(route) && percent(35)) route.guarantee = Guarantee::exactly_once;
    if (!basic_only && percent(40)) draw_failure_policy(route);
    if (!basic_only && percent(6)) route.rate = one_of({10.0, 200.0});
    if (!basic_only) draw_route_schedule(route, config);
    add_validated_route(config.routes, route);
  }
  return config;
}

std::vector<Topic> draw_topics(const Config& config) {
  std::vector<Topic> topics;
  for (const Route& route : config.routes) {
    std::vector<std::string> names = route_topics(route);
    if (!route.store.empty()) names.push_back(route.store);
    for (const std::string& name : names) {
      if (std::ranges::count(topics, name, &Topic::name) == 0) {
        topics.push_back({name, one_of({1, 2, 3, 4, 6, 12})});
      }
    }
  }
  return topics;
}

/// All calls together take at longest 200 s. With few records, one call may therefore outlast a session and
/// `max.poll.interval.ms`.
std::vector<FakeHandler> draw_handlers(const Scenario& scenario) {
  const Duration longest = Duration{200s} / static_cast<std::int64_t>(count_records(scenario));
  std::vector<FakeHandler> handlers;
  for (const Route& route : scenario.config.routes) {
    const std::optional<std::string> name = target_handler(route);
    if (!name || std::ranges::count(handlers, *name, &FakeHandler::name) > 0) continue;
    const Duration takes = std::min(longest, one_of<Duration>({0s, 1ms, 1ms, 100ms, 2s, 20s}));
    handlers.push_back({*name, std::chrono::floor<std::chrono::milliseconds>(takes)});
  }
  return handlers;
}

void draw_workload_schedules(Workload& workload, const Route& route, const Config& config) {
  // The last range is long enough that the engine has to load some records back from the store.
  workload.delay =
      one_of<DelayRange>({{0s, 300ms}, {-5s, 5s}, {5s, 5s}, {1s, 30s}, {1s, 30s}, {10s, 1min}, {1s, 12min}});
  if (percent(20)) workload.garbled = one_of({0.05, 0.5});
  if (route.schedule == Schedule::spring) return;
  if (percent(75)) workload.cancel = one_of({0.3, 0.3, 0.9});
  if (percent(50)) workload.replace = one_of({0.3, 0.9});
  if (percent(25)) workload.cancel_late = one_of<Duration>({2s, 20s});
  // Between partitions, only the timestamps say whether a cancel follows its schedule.
  const auto finds_any_cancel = [&](const Route& each) {
    return each.from != route.from || searches_all_partitions(each);
  };
  if (percent(40) && workload.skew == 0s && workload.producer != ProducerKind::tarry &&
      std::ranges::all_of(config.routes, finds_any_cancel))
    workload.cancel_partitioner = one_of({"murmur2_random", "consistent_random", "fnv1a_random"});
}

Workload draw_workload(const Route& route, const Config& config) {
  Workload workload{
      .topic = route.from,
      .records = between(1, one_of({10, 60, 200})),
      .keys = one_of({1, 3, 20, 100}),
      .start = percent(10) ? up_to(10s) : 10s + up_to(10s),
      .size = one_of({0, 20, 100, 100, 2000}),
  };
  // Without a rate, the workload is a single burst.
  if (percent(80)) {
    workload.rate = std::max(static_cast<double>(workload.records) / 40, one_of({1.0, 4.0, 20.0, 500.0}));
  }
  if (percent(20)) workload.hot = one_of({0.5, 0.9});
  if (percent(30)) workload.odd = one_of({0.1, 0.9});
  if (percent(25)) workload.skew = one_of<Duration>({2ms, 500ms, 8s, 30s});
  if (percent(20)) workload.kafka["linger.ms"] = one_of({"0", "100"});
  if (percent(10)) workload.kafka["topic.metadata.refresh.interval.ms"] = "15000";
  if (workload.skew == 0s && percent(25)) workload.producer = ProducerKind::tarry;
  if (percent(15)) {
    workload.producer = ProducerKind::transactional;
    workload.aborts = one_of({0.0, 0.5});
  }
  place_keys_as_route_expects(workload, route, config);
  if (route.schedule != Schedule::none) draw_workload_schedules(workload, route, config);
  return workload;
}

/// Turns the first workload into a burst that fills a partition buffer with hundreds of records.
void draw_flood(Scenario& scenario) {
  scenario.config.max_buffered = one_of<std::size_t>({512 << 10, 1 << 20});
  Workload& workload = scenario.workloads.front();
  workload.records = 2500;
  workload.size = 20;
  workload.rate.reset();
}

/// An ordinary consumer has no expansion gate. When its source grows, a key's records are in two partitions,
/// so it can keep only each partition's order. When its target grows, a record that is being retried and the
/// next one may go to different partitions, so it can keep no order. A user's own routes stay as they are,
/// and lose those expansions instead.
void promise_ordinary_order(Scenario& scenario, bool keep_config) {
  for (Route& route : scenario.config.routes) {
    const auto breaks_order = [&route](const Fault& fault) {
      if (fault.kind != "expand" || route.ordering == Ordering::none) return false;
      return fault.topic == route.to || (fault.topic == route.from && route.ordering == Ordering::key);
    };
    if (keep_config) std::erase_if(scenario.faults, breaks_order);
    for (const Fault& fault : scenario.faults) {
      if (breaks_order(fault))
        route.ordering = fault.topic == route.to ? Ordering::none : Ordering::partition;
    }
  }
}

/// Light, steady traffic that outlasts the faults, which are aimed at the other workloads. A subject that
/// never quite recovers from a fault shows that only if records keep coming.
void draw_background_traffic(Scenario& scenario) {
  const Route& route = element_of(scenario.config.routes);
  // A slow handler could not keep up.
  if (std::ranges::any_of(scenario.handlers,
                          [](const FakeHandler& handler) { return handler.takes > 200ms; }))
    return;
  Instant end = 20s;
  for (const Fault& fault : scenario.faults) end = std::max(end, end_of(fault, scenario));
  Workload workload{
      .topic = route.from, .keys = 20, .start = 10s + up_to(1s), .rate = one_of({1.0, 2.0}), .size = 20};
  const std::chrono::duration<double> length = std::min<Duration>(end + 2min, 5min) - workload.start;
  workload.records = static_cast<std::int64_t>(length.count() * workload.rate.value_or(1));
  if (route.schedule != Schedule::none) workload.delay = {1s, 2s};
  place_keys_as_route_expects(workload, route, scenario.config);
  scenario.workloads.push_back(std::move(workload));
}

Scenario draw_scenario(const GeneratorOptions& options) {
  Scenario scenario{
      .seed = static_cast<Seed>(between(1, 1'000'000'000)),
      .instances = one_of({1, 2, 2, 3}),
      .config = options.config ? *options.config : draw_config(options.basic_only),
      .brokers = one_of({1, 2, 3, 3, 5}),
      .latency = one_of<Duration>({50us, 500us, 500us, 5ms, 40ms}),
  };
  scenario.topics = draw_topics(scenario.config);
  for (int count = one_of({1, 1, 2, 3}); count > 0; --count) {
    scenario.workloads.push_back(draw_workload(element_of(scenario.config.routes), scenario.config));
  }
  if (!options.config && !options.basic_only && percent(3)) draw_flood(scenario);
  scenario.handlers = draw_handlers(scenario);
  scenario.faults = draw_faults(scenario, {options.basic_only, options.fault_kinds});
  if (percent(85)) draw_background_traffic(scenario);
  adjust_to_faults(scenario, options);
  if (!options.basic_only && percent(10)) scenario.max_commit_metadata = 1024;
  return scenario;
}

}  // namespace

void adjust_to_faults(Scenario& scenario, const GeneratorOptions& options) {
  if (options.basic_only) promise_ordinary_order(scenario, options.config.has_value());
  meet_assumptions(scenario, options.config.has_value());
  scenario.expect = expectations_for(scenario);
}

rc::Gen<Scenario> any_scenario(const GeneratorOptions& options) {
  return rc::gen::shrink(
      rc::gen::noShrink(rc::gen::exec([options] { return draw_scenario(options); })),
      [](const Scenario& scenario) { return rc::seq::fromContainer(simplifications(scenario)); });
}

Scenario generate_scenario(Seed seed, const GeneratorOptions& options) {
  Scenario scenario = any_scenario(options)(rc::Random{static_cast<std::uint64_t>(seed)}).value();
  scenario.seed = seed;
  return scenario;
}

}  // namespace tarry::sim
