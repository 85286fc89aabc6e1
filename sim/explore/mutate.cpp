#include "sim/explore/mutate.hpp"

#include <algorithm>
#include <map>

#include "sim/explore/draw.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using namespace draw;

/// More faults would excuse nearly every record, and so check little.
constexpr std::ptrdiff_t max_faults = 10;

/// Commands come in series, such as a pause and its resume. So they stay as they are, and other faults come
/// to them.
bool is_command(const Fault& fault) { return fault.kind == "command"; }

Fault* draw_movable_fault(std::vector<Fault>& faults) {
  std::vector<Fault*> movable;
  for (Fault& fault : faults) {
    if (!is_command(fault)) movable.push_back(&fault);
  }
  return movable.empty() ? nullptr : element_of(movable);
}

/// A request is on its way just before its event, and its answer just after.
Instant draw_time_at_event(const CorpusEntry& parent) {
  const std::vector<Instant>& times = parent.coverage.event_times;
  const Instant event = times.empty() ? parent.scenario.workloads.front().start : element_of(times);
  const Duration latency = parent.scenario.latency;
  const Duration distance = up_to(one_of<Duration>({2 * latency, 2 * latency, 100ms, 1s, 3s}));
  return std::max(percent(35) ? event - distance : event + distance, Instant::zero());
}

void remove_fault(std::vector<Fault>& faults) {
  if (const Fault* fault = draw_movable_fault(faults)) faults.erase(faults.begin() + (fault - faults.data()));
}

/// Takes a few faults that follow each other in `other`, and keeps the time between them.
void splice(std::vector<Fault>& faults, const Scenario& scenario, const Scenario& other, Instant at) {
  if (other.faults.empty()) return;
  const auto first = other.faults.begin() + between(0, static_cast<int>(other.faults.size()) - 1);
  const auto last = first + std::min<std::ptrdiff_t>(between(2, 3), other.faults.end() - first);
  for (Fault fault : std::ranges::subrange{first, last}) {
    const bool has_topic =
        fault.topic.empty() || std::ranges::count(scenario.topics, fault.topic, &Topic::name) > 0;
    // Whether a topic may be deleted depends on the routes.
    if (is_command(fault) || fault.kind == "recreate" || !has_topic) continue;
    fault.at += at - first->at;
    if (std::ranges::count(scenario.config.routes, fault.route, &Route::name) == 0) fault.route.clear();
    faults.push_back(std::move(fault));
  }
}

/// Makes each fault name an instance and a broker that exist by then, and makes each expansion add
/// partitions.
void fit_to_testbed(std::vector<Fault>& faults, const Scenario& scenario) {
  int instances = scenario.instances;
  std::map<std::string, std::int32_t> partitions;
  for (const Topic& topic : scenario.topics) partitions[topic.name] = topic.partitions;
  for (Fault& fault : faults) {
    if (fault.kind == "join") ++instances;
    fault.instance = std::min(fault.instance, instances);
    fault.broker = std::min(fault.broker, scenario.brokers);
    if (fault.kind != "expand") continue;
    std::int32_t& count = partitions[fault.topic];
    count = fault.partitions = std::clamp(fault.partitions, count + 1, count + 4);
  }
}

}  // namespace

std::vector<Fault> mutate_faults(const CorpusEntry& parent, const Scenario& other,
                                 const FaultOptions& options) {
  std::vector<Fault> faults = parent.scenario.faults;
  for (int steps = one_of({1, 1, 2, 3}); steps > 0; --steps) {
    const Instant at = draw_time_at_event(parent);
    if (const int choice = between(1, 100); choice <= 30) {
      if (Fault* fault = draw_movable_fault(faults)) fault->at = at;
    } else if (choice <= 75) {
      const std::vector<Fault> added = draw_faults_at(at, parent.scenario, options);
      if (std::ranges::count_if(faults, is_command) + std::ranges::count_if(added, is_command) <= max_faults)
        std::ranges::copy(added, std::back_inserter(faults));
    } else if (choice <= 90) {
      splice(faults, parent.scenario, other, at);
    } else {
      remove_fault(faults);
    }
  }
  while (std::ranges::count_if(faults, std::not_fn(is_command)) > max_faults) remove_fault(faults);
  std::ranges::stable_sort(faults, {}, &Fault::at);
  fit_to_testbed(faults, parent.scenario);
  return faults;
}

}  // namespace tarry::sim
