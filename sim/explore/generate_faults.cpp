#include "sim/explore/generate_faults.hpp"

#include <algorithm>
#include <map>

#include "sim/explore/draw.hpp"
#include "sim/explore/generate_commands.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/fault_kinds.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using namespace draw;

/// The topics that routes only write to.
std::vector<std::string> recreatable_topics(const Scenario& scenario) {
  const std::vector<Route>& routes = scenario.config.routes;
  std::vector<std::string> names;
  for (const Topic& topic : scenario.topics) {
    if (std::ranges::count(routes, topic.name, &Route::from) +
            std::ranges::count(routes, topic.name, &Route::store) ==
        0)
      names.push_back(topic.name);
  }
  return names;
}

bool has_retry_limit(const Scenario& scenario) {
  return std::ranges::any_of(scenario.config.routes, [](const Route& route) {
    return route.retry.max_attempts || route.retry.give_up_after;
  });
}

/// Whether a route goes on past a record that its target rejects.
bool lets_records_go(const Scenario& scenario) {
  return std::ranges::any_of(scenario.config.routes, [](const Route& route) {
    return route.on_give_up.value_or(GiveUp::block) != GiveUp::block;
  });
}

/// Draws single faults, and keeps count of the instances and partitions that earlier faults have added.
class FaultGenerator {
 public:
  FaultGenerator(const Scenario& scenario, const FaultOptions& options)
      : scenario_{&scenario},
        basic_only_{options.basic_only},
        always_heal_{options.always_heal},
        session_{client_timeouts(scenario.config.kafka).session},
        heartbeat_{client_timeouts(scenario.config.kafka).heartbeat},
        instances_{scenario.instances} {}

  /// Draws the time of a fault. A run is predictable enough that its delicate moments can be estimated from
  /// the scenario and from the times of the `earlier` faults.
  [[nodiscard]] Instant draw_time(const std::vector<Instant>& earlier) const {
    const Duration latency = scenario_->latency;
    if (!earlier.empty() && percent(55)) {
      const Instant cause = element_of(earlier);
      // Aim at the rebalance that the earlier fault causes: at the next heartbeat, or when a session ends.
      if (percent(30)) return cause + one_of<Duration>({0s, session_ - heartbeat_}) + up_to(2 * heartbeat_);
      // Otherwise follow the earlier fault while the clients are still reacting to it.
      return cause + up_to(one_of<Duration>({100ms, 1s, 2s, 2 * session_}));
    }
    const Workload& workload = element_of(scenario_->workloads);
    const Instant written = workload.send_time(between(0, static_cast<int>(workload.records) - 1));
    const DelayRange delays = workload.delay.value_or(DelayRange{});
    const Instant due = written + element_of(scenario_->config.routes).delay +
                        std::max(Duration::zero(), delays.min + up_to(delays.max - delays.min));
    // Aim between a record's send and its commit, or shortly before the record is written or due.
    if (percent(35)) return due + up_to(5 * latency);
    return std::max(Instant::zero(), (percent(30) ? written : due) - up_to(session_));
  }

  /// Call this in order of time, because a fault may refer to an instance that an earlier one added.
  Fault draw_fault(Instant at, const FaultKind& kind) {
    Fault fault{.at = at, .kind = kind.name};
    if (kind.name == "expand") return draw_expansion(std::move(fault));
    if (kind.name == "recreate") return draw_recreation(std::move(fault));
    if (kind.name == "join") ++instances_;
    for (const std::string& key : kind.required_keys) draw_setting(fault, key);
    for (const std::string& key : kind.optional_keys) {
      if (percent(optional_key_chance(kind, key))) draw_setting(fault, key);
    }
    return fault;
  }

  /// Draws a fault that fails one key from the start of a workload, so that the key's records share
  /// batches with records that the target would accept.
  [[nodiscard]] Fault draw_poison_key() const {
    const Workload& workload = element_of(scenario_->workloads);
    Fault fault{.at = workload.start, .kind = "sink-fail"};
    fault.lasts = one_of<Duration>({session_, 5 * session_});
    fault.mode = one_of({SinkFailure::reject, SinkFailure::reject, SinkFailure::error});
    draw_sink_fail_setting(fault, "key");
    if (percent(40)) draw_sink_fail_setting(fault, "probability");
    // Only a key that never recovers shows whether a route really gives up.
    if (!always_heal_ && fault.mode == SinkFailure::reject && lets_records_go(*scenario_) && percent(40))
      fault.lasts.reset();
    return fault;
  }

  /// Draws a fault that fails the dead letters of the records that `cause` fails.
  [[nodiscard]] Fault draw_dead_letter_outage(const Fault& cause, const Route& route) const {
    Fault fault{.at = cause.at, .kind = "sink-fail"};
    fault.topic = route.dead_letter;
    fault.lasts = route.delay + one_of<Duration>({3s, 15s, 30s});
    draw_sink_fail_setting(fault, "mode");
    return fault;
  }

  /// Draws a time in which the targets refuse attempts, so that records come near their retry limits.
  [[nodiscard]] Fault draw_outage() const {
    Fault fault{.at = draw_time({}), .kind = "sink-fail"};
    fault.lasts = one_of<Duration>({500ms, 3s, 15s, 30s});
    if (percent(40)) draw_sink_fail_setting(fault, "key");
    return fault;
  }

 private:
  [[nodiscard]] int optional_key_chance(const FaultKind& kind, const std::string& key) const {
    if (key == "for") {
      // An ordinary consumer waits for a failing send, and so does every record behind it, and a stop.
      if (always_heal_ || (basic_only_ && kind.name == "sink-fail")) return 100;
      // A `sink-fail` that never heals excuses all later lateness, so such a run tests little.
      return kind.name == "sink-fail" ? 97 : 75;
    }
    if (key == "over") return 5;
    if (key == "direction") return 30;
    if (key == "key") return 40;
    return key == "route" || key == "topic" ? 15 : 60;
  }

  void draw_setting(Fault& fault, const std::string& key) const {
    if (key == "for") {
      // A rolling restart takes several times as long.
      const Duration longest = fault.kind == "rolling-restart" ? 10s : std::min<Duration>(5 * session_, 100s);
      fault.lasts =
          1ms + up_to(std::min(longest, one_of<Duration>({200ms, session_, 2 * session_, 5 * session_})));
    }
    if (key == "instance") fault.instance = between(1, instances_);
    if (key == "broker") fault.broker = between(1, scenario_->brokers);
    if (key == "failover") fault.failover = percent(30);
    if (key == "direction") fault.direction = one_of({Direction::in, Direction::out});
    if (key == "of") fault.of = one_of({NodeKind::brokers, NodeKind::instances});
    if (key == "rate") fault.rate = one_of<std::size_t>({200, 2000, 50'000});
    if (key == "request") fault.request = draw_request();
    if (key == "latency") fault.latency = one_of<Duration>({60ms, 300ms, 1s, 4s});
    if (key == "by") fault.by = one_of({-1, 1}) * one_of<Duration>({5ms, 700ms, 10s, 1min});
    if (fault.kind == "sink-fail") draw_sink_fail_setting(fault, key);
  }

  void draw_sink_fail_setting(Fault& fault, const std::string& key) const {
    if (key == "mode") fault.mode = static_cast<SinkFailure>(between(0, basic_only_ ? 2 : 3));
    if (key == "key" && !basic_only_) fault.key = one_of({"key-0", "key-0", "key-1", "key-2"});
    if (key == "over") fault.over = one_of<std::size_t>({400, 3000});
    if (key == "route") fault.route = element_of(scenario_->config.routes).name;
    if (key == "topic") fault.topic = element_of(scenario_->topics).name;
    if (key == "probability") fault.probability = one_of({0.1, 0.5, 0.9});
  }

  /// One that an instance sends while it runs.
  static std::string draw_request() {
    return one_of({"Produce", "Produce", "Fetch", "ListOffsets", "Metadata", "OffsetCommit", "OffsetFetch",
                   "JoinGroup", "SyncGroup", "Heartbeat", "ConsumerGroupHeartbeat", "InitProducerId",
                   "AddPartitionsToTxn", "TxnOffsetCommit", "EndTxn"});
  }

  Fault draw_expansion(Fault fault) {
    const std::string& source = element_of(scenario_->config.routes).from;
    const Topic& topic = percent(40) ? *std::ranges::find(scenario_->topics, source, &Topic::name)
                                     : element_of(scenario_->topics);
    fault.topic = topic.name;
    fault.partitions = partitions_.try_emplace(topic.name, topic.partitions).first->second += between(1, 4);
    return fault;
  }

  [[nodiscard]] Fault draw_recreation(Fault fault) const {
    fault.topic = element_of(recreatable_topics(*scenario_));
    if (percent(50)) draw_setting(fault, "for");
    return fault;
  }

  const Scenario* scenario_;
  bool basic_only_;
  bool always_heal_;
  Duration session_;
  Duration heartbeat_;
  int instances_;
  std::map<std::string, std::int32_t> partitions_;
};

bool may_draw(std::string_view kind, const Scenario& scenario, const FaultOptions& options) {
  if (kind == "recreate" && recreatable_topics(scenario).empty()) return false;
  if (kind == "command" && options.basic_only) return false;
  if (!options.kinds.empty()) return std::ranges::count(options.kinds, kind) > 0;
  // An ordinary service may give up when its topic is gone.
  return kind != "recreate" || !options.basic_only;
}

/// How often a kind is drawn, beside the others.
int weight_of(const FaultKind& kind) {
  const bool has_many_forms = kind.name == "sink-fail" || kind.name == "expand" || kind.name == "command";
  return has_many_forms ? 3 : 1;
}

/// Each scenario uses only some kinds of fault, so that those kinds come often enough to overlap.
std::vector<const FaultKind*> draw_kinds(const Scenario& scenario, const FaultOptions& options) {
  std::vector<const FaultKind*> allowed;
  std::vector<const FaultKind*> kinds;
  const int kind_chance = one_of({20, 35, 60});
  for (const FaultKind& kind : fault_kinds()) {
    if (!may_draw(kind.name, scenario, options)) continue;
    allowed.push_back(&kind);
    for (int weight = weight_of(kind); weight > 0; --weight) {
      if (percent(kind_chance)) kinds.push_back(&kind);
    }
  }
  return kinds.empty() && !options.kinds.empty() ? allowed : kinds;
}

/// Failures that make a route give up on records, and what may come of them: the dead letters fail too, or an
/// operator steps in. Independent draws would seldom line these up.
std::vector<Fault> draw_target_failures(const FaultGenerator& generator, const Scenario& scenario,
                                        const FaultOptions& options) {
  std::vector<Fault> faults;
  if (percent(lets_records_go(scenario) ? 30 : 15)) faults.push_back(generator.draw_poison_key());
  if (percent(has_retry_limit(scenario) ? 40 : 20)) faults.push_back(generator.draw_outage());
  if (faults.empty()) return faults;
  const Fault cause = element_of(faults);
  const Route& route = element_of(scenario.config.routes);
  if (!route.dead_letter.empty() && percent(40))
    faults.push_back(generator.draw_dead_letter_outage(cause, route));
  if (may_draw("command", scenario, options) && percent(40)) {
    const Instant at = cause.at + route.delay + up_to(std::min<Duration>(cause.lasts.value_or(5s), 5s));
    std::ranges::copy(percent(60) ? draw_pause(scenario, route, at, options.always_heal)
                                  : draw_commands(scenario, at, options.always_heal),
                      std::back_inserter(faults));
  }
  return faults;
}

}  // namespace

std::vector<Fault> draw_faults(const Scenario& scenario, const FaultOptions& options) {
  const std::vector<const FaultKind*> kinds = draw_kinds(scenario, options);
  FaultGenerator generator{scenario, options};
  std::vector<Instant> times;
  for (int count = kinds.empty() ? 0 : between(1, 8); count > 0; --count) {
    times.push_back(generator.draw_time(times));
  }
  std::ranges::sort(times);
  std::vector<Fault> faults;
  const auto add_in_order = [&](const Fault& fault) {
    faults.insert(std::ranges::upper_bound(faults, fault.at, {}, &Fault::at), fault);
  };
  for (const Instant at : times) {
    if (const FaultKind& kind = *element_of(kinds); kind.name == "command") {
      std::ranges::for_each(draw_commands(scenario, at, options.always_heal), add_in_order);
    } else {
      add_in_order(generator.draw_fault(at, kind));
    }
  }
  if (options.basic_only || !may_draw("sink-fail", scenario, options)) return faults;
  std::ranges::for_each(draw_target_failures(generator, scenario, options), add_in_order);
  return faults;
}

std::vector<Fault> draw_faults_at(Instant at, const Scenario& scenario, const FaultOptions& options) {
  std::vector<const FaultKind*> kinds;
  for (const FaultKind& kind : fault_kinds()) {
    if (may_draw(kind.name, scenario, options))
      kinds.insert(kinds.end(), static_cast<std::size_t>(weight_of(kind)), &kind);
  }
  if (kinds.empty()) return {};
  const FaultKind& kind = *element_of(kinds);
  if (kind.name == "command") return draw_commands(scenario, at, options.always_heal);
  return {FaultGenerator{scenario, options}.draw_fault(at, kind)};
}

}  // namespace tarry::sim
