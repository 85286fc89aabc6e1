#include "sim/explore/novelty.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/explore/bounds.hpp"
#include "sim/run/coverage.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

/// The names of the settings that make the engine run code that it otherwise would not.
class Traits {
 public:
  explicit Traits(const Scenario& scenario) {
    for (const Route& route : scenario.config.routes) {
      // A route without traffic does nothing, whatever its settings.
      if (std::ranges::count(scenario.workloads, route.from, &Workload::topic) > 0)
        add_route(route, scenario);
    }
    for (const Workload& workload : scenario.workloads) add_workload(workload);
    for (const char* property : {"group.instance.id", "group.protocol", "partition.assignment.strategy"})
      add_if(scenario.config.kafka.contains(property), property);
  }

  std::set<std::string> names;

 private:
  void add_if(bool condition, const char* name) {
    if (condition) names.insert(name);
  }

  void add_route(const Route& route, const Scenario& scenario) {
    names.insert(kind_of_route(route));
    add_if(route.ordering == Ordering::key, "key order");
    add_if(route.ordering == Ordering::partition, "partition order");
    add_if(route.delay > Duration::zero(), "delay");
    add_if(route.rate.has_value(), "rate");
    add_if(route.retry.max_attempts.has_value(), "max_attempts");
    add_if(route.retry.give_up_after.has_value(), "give_up_after");
    add_if(!route.dead_letter.empty(), "dead_letter");
    add_if(route.on_give_up == GiveUp::drop, "drop");
    add_if(route.schedule == Schedule::etf1, "etf1");
    add_if(partition_buffer_can_fill(scenario, route), "small buffer");
  }

  void add_workload(const Workload& workload) {
    add_if(workload.cancel > 0, "cancels");
    add_if(workload.replace > 0, "replacements");
    add_if(!workload.cancel_partitioner.empty(), "cancels elsewhere");
    add_if(workload.aborts > 0, "aborts");
    add_if(workload.odd > 0 || workload.garbled > 0, "odd records");
    add_if(workload.skew > Duration::zero(), "skew");
  }
};

std::string form_of(const Fault& fault) {
  if (fault.kind == "command")
    return fault.run.starts_with("skip") ? "skip" : fault.run.substr(0, fault.run.find(" --"));
  if (fault.kind == "sink-fail")
    return fmt::format("sink-fail {}{}", static_cast<int>(fault.mode), fault.key ? " of a key" : "");
  return fault.kind == "expand" ? "expand " + fault.topic : fault.kind;
}

/// Includes the time in which the subject reacts.
Instant end_of_effect(std::vector<Fault>::const_iterator fault, const Scenario& scenario) {
  Instant end = end_of(*fault, scenario);
  if (fault->run.starts_with("pause")) {
    const auto resume = std::find_if(fault, scenario.faults.end(),
                                     [](const Fault& later) { return later.run.starts_with("resume"); });
    if (resume != scenario.faults.end()) end = resume->at;
  }
  return end + std::chrono::seconds{2};
}

std::set<std::uint64_t> pairs_in(const Scenario& scenario) {
  std::set<std::uint64_t> pairs;
  const auto add = [&](std::string_view one, std::string_view other) {
    pairs.insert(Digest{}.add(one).add(other).value());
  };
  const std::set<std::string> traits = Traits{scenario}.names;
  for (auto trait = traits.begin(); trait != traits.end(); ++trait) {
    for (auto other = trait; other != traits.end(); ++other) add(*trait, *other);
  }
  for (auto fault = scenario.faults.begin(); fault != scenario.faults.end(); ++fault) {
    const std::string form = form_of(*fault);
    for (const std::string& trait : traits) add(form, trait);
    const Instant end = end_of_effect(fault, scenario);
    for (auto later = fault + 1; later != scenario.faults.end() && later->at <= end; ++later)
      add(form, form_of(*later));
  }
  return pairs;
}

}  // namespace

void Novelty::note_run(const Scenario& scenario) {
  for (const std::uint64_t pair : pairs_in(scenario)) ++runs_by_pair_[pair];
}

double Novelty::of(const Scenario& scenario) const {
  const std::set<std::uint64_t> pairs = pairs_in(scenario);
  double sum = 0;
  for (const std::uint64_t pair : pairs) {
    const auto found = runs_by_pair_.find(pair);
    sum += 1 / (1.0 + (found == runs_by_pair_.end() ? 0 : found->second));
  }
  // The plain sum would always choose the largest scenario, and the mean the smallest.
  return sum / std::sqrt(1 + static_cast<double>(pairs.size()));
}

}  // namespace tarry::sim
