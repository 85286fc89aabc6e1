#include "sim/explore/generate_faults.hpp"

#include <algorithm>
#include <map>

#include "sim/explore/draw.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/fault_kinds.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using namespace draw;

class FaultDrawer {
 public:
  FaultDrawer(const Scenario& scenario, bool plain)
      : scenario_{&scenario},
        plain_{plain},
        session_{client_timeouts(scenario.config.kafka).session},
        instances_{scenario.instances} {}

  /// A run is deterministic enough for its delicate moments to be worked out in advance.
  [[nodiscard]] Instant draw_time(const std::vector<Instant>& earlier) const {
    const Duration crossing = scenario_->latency;
    if (!earlier.empty() && percent(55)) {
      const Instant cause = from(earlier);
      // In a rebalance that it caused: as a round ends and the members sync, or at any point.
      if (percent(30)) return cause + (between(1, 2) * (session_ - 1s)) + up_to(30 * crossing);
      // On its heels, while the clients are still reacting, or later in its course.
      return cause + up_to(one_of<Duration>({100ms, 1s, 2s, 2 * session_}));
    }
    const Workload& workload = from(scenario_->workloads);
    const Instant written = workload.send_time(between(0, static_cast<int>(workload.records) - 1));
    const DelayRange delays = workload.delay.value_or(DelayRange{});
    const Instant due = written + from(scenario_->config.routes).delay +
                        std::max(Duration::zero(), delays.min + up_to(delays.max - delays.min));
    // Between a record's send and its commit, or some time before it is written or falls due.
    if (percent(35)) return due + up_to(5 * crossing);
    return std::max(Instant::zero(), (percent(30) ? written : due) - up_to(session_));
  }

  /// In order of time.
  Fault draw_fault(Instant at, const FaultKind& kind) {
    Fault fault{.at = at, .kind = kind.name};
    if (kind.name == "expand") return draw_expansion(std::move(fault));
    if (kind.name == "join") ++instances_;
    for (const std::string& key : kind.required_keys) draw_key(fault, key);
    for (const std::string& key : kind.optional_keys) {
      if (percent(optional_key_chance(kind, key))) draw_key(fault, key);
    }
    return fault;
  }

  /// One key fails from a workload's start, and so beside others in their batches.
  [[nodiscard]] Fault draw_poison() const {
    const Workload& workload = from(scenario_->workloads);
    Fault fault{.at = workload.start, .kind = "sink-fail"};
    fault.lasts = one_of<Duration>({session_, 5 * session_});
    fault.mode = one_of({SinkFailure::reject, SinkFailure::reject, SinkFailure::error});
    draw_sink_key(fault, "key");
    if (percent(40)) draw_sink_key(fault, "probability");
    return fault;
  }

 private:
  static int optional_key_chance(const FaultKind& kind, const std::string& key) {
    if (key == "for") {
      return kind.name == "sink-fail" ? 97 : 75;  // One that never heals excuses all that follows.
    }
    if (key == "over") return 5;
    if (key == "key") return 40;
    return key == "route" || key == "topic" ? 15 : 60;
  }

  void draw_key(Fault& fault, const std::string& key) const {
    if (key == "for") {
      fault.lasts = 1ms + up_to(one_of<Duration>({200ms, session_, 2 * session_, 5 * session_}));
    }
    if (key == "instance") fault.instance = between(1, instances_);
    if (key == "broker") fault.broker = between(1, scenario_->brokers);
    if (key == "failover") fault.failover = percent(30);
    if (key == "latency") fault.latency = one_of<Duration>({60ms, 300ms, 1s, 4s});
    if (key == "by") fault.by = one_of({-1, 1}) * one_of<Duration>({5ms, 700ms, 10s, 1min});
    if (fault.kind == "sink-fail") draw_sink_key(fault, key);
  }

  void draw_sink_key(Fault& fault, const std::string& key) const {
    if (key == "mode") fault.mode = static_cast<SinkFailure>(between(0, plain_ ? 2 : 3));
    if (key == "key" && !plain_) fault.key = one_of({"key-0", "key-0", "key-1", "key-2"});
    if (key == "over") fault.over = one_of<std::size_t>({400, 3000});
    if (key == "route") fault.route = from(scenario_->config.routes).name;
    if (key == "topic") fault.topic = from(scenario_->topics).name;
    if (key == "probability") fault.probability = one_of({0.1, 0.5, 0.9});
  }

  Fault draw_expansion(Fault fault) {
    const std::string& source = from(scenario_->config.routes).from;
    const Topic& topic =
        percent(40) ? *std::ranges::find(scenario_->topics, source, &Topic::name) : from(scenario_->topics);
    fault.topic = topic.name;
    fault.partitions = partitions_.try_emplace(topic.name, topic.partitions).first->second += between(1, 4);
    return fault;
  }

  const Scenario* scenario_;
  bool plain_;
  Duration session_;
  int instances_;
  std::map<std::string, std::int32_t> partitions_;
};

}  // namespace

std::vector<Fault> draw_faults(const Scenario& scenario, bool plain) {
  // With most kinds switched off, the rest come often enough to meet themselves and each other.
  std::vector<const FaultKind*> kinds;
  const int share = one_of({20, 35, 60});
  for (const FaultKind& kind : fault_kinds()) {
    const bool has_many_forms = kind.name == "sink-fail" || kind.name == "expand";
    for (int turn = has_many_forms ? 3 : 1; turn > 0; --turn) {
      if (percent(share)) kinds.push_back(&kind);
    }
  }

  FaultDrawer drawer{scenario, plain};
  std::vector<Instant> times;
  for (int count = kinds.empty() ? 0 : between(1, 8); count > 0; --count) {
    times.push_back(drawer.draw_time(times));
  }
  std::ranges::sort(times);
  std::vector<Fault> faults;
  faults.reserve(times.size());
  for (const Instant at : times) faults.push_back(drawer.draw_fault(at, *from(kinds)));
  if (!plain && percent(15)) {
    const Fault poison = drawer.draw_poison();
    faults.insert(std::ranges::upper_bound(faults, poison.at, {}, &Fault::at), poison);
  }
  return faults;
}

}  // namespace tarry::sim
