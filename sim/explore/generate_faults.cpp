#include "sim/explore/generate_faults.hpp"

#include <algorithm>
#include <map>

#include "engine/kafka/properties.hpp"
#include "sim/explore/draw.hpp"
#include "sim/faults/kinds.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using namespace draw;

class FaultDrawer {
 public:
  explicit FaultDrawer(const Scenario& scenario)
      : scenario_{&scenario},
        session_{kafka::timeouts(scenario.config.kafka).session},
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
    const Instant written = workload.time_of(between(0, static_cast<int>(workload.records) - 1));
    const Instant due = written + from(scenario_->config.routes).delay;
    // Between a record's send and its commit, or some time before it is written or falls due.
    if (percent(35)) return due + up_to(5 * crossing);
    return std::max(Instant::zero(), (percent(30) ? written : due) - up_to(session_));
  }

  /// In order of time. Nothing if the scenario has no room for one of this kind.
  std::optional<Fault> draw_fault(Instant at, const FaultKind& kind) {
    Fault fault{.at = at, .kind = kind.name};
    if (kind.name == "expand") return draw_expansion(std::move(fault));
    if (kind.name == "join") ++instances_;
    for (const std::string& key : kind.required_keys) draw_key(fault, key);
    for (const std::string& key : kind.optional_keys) {
      if (percent(optional_key_chance(kind, key))) draw_key(fault, key);
    }
    return fault;
  }

 private:
  static int optional_key_chance(const FaultKind& kind, const std::string& key) {
    if (key == "for") {
      return kind.name == "sink-fail" ? 97 : 75;  // One that never heals excuses all that follows.
    }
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
    if (key == "mode") fault.mode = one_of({SinkFailure::error, SinkFailure::timeout, SinkFailure::ack_lost});
    if (key == "route") fault.route = from(scenario_->config.routes).name;
    if (key == "topic") fault.topic = from(scenario_->config.routes).to;
    if (key == "probability") fault.probability = one_of({0.1, 0.5, 0.9});
  }

  /// Key order is not promised across an expansion, so only topics that no such route touches can grow.
  std::optional<Fault> draw_expansion(Fault fault) {
    std::vector<Topic> growable = scenario_->topics;
    for (const Route& route : scenario_->config.routes) {
      if (route.ordering != Ordering::key) continue;
      std::erase_if(growable,
                    [&](const Topic& topic) { return topic.name == route.from || topic.name == route.to; });
    }
    if (growable.empty()) return std::nullopt;
    const Topic& topic = from(growable);
    fault.topic = topic.name;
    fault.partitions = partitions_.try_emplace(topic.name, topic.partitions).first->second += between(1, 4);
    return fault;
  }

  const Scenario* scenario_;
  Duration session_;
  int instances_;
  std::map<std::string, std::int32_t> partitions_;
};

}  // namespace

std::vector<Fault> draw_faults(const Scenario& scenario) {
  // With most kinds switched off, the rest come often enough to meet themselves and each other.
  std::vector<const FaultKind*> kinds;
  const int share = one_of({20, 35, 60});
  for (const FaultKind& kind : fault_kinds()) {
    const bool has_modes = kind.name == "sink-fail";
    for (int turn = has_modes ? 3 : 1; turn > 0; --turn) {
      if (percent(share)) kinds.push_back(&kind);
    }
  }

  FaultDrawer drawer{scenario};
  std::vector<Instant> times;
  for (int count = kinds.empty() ? 0 : between(1, 8); count > 0; --count) {
    times.push_back(drawer.draw_time(times));
  }
  std::ranges::sort(times);
  std::vector<Fault> faults;
  for (const Instant at : times) {
    if (std::optional<Fault> fault = drawer.draw_fault(at, *from(kinds))) faults.push_back(std::move(*fault));
  }
  return faults;
}

}  // namespace tarry::sim
