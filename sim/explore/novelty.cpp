#include "sim/explore/novelty.hpp"

#include <algorithm>
#include <cmath>

#include "sim/explore/run_cost.hpp"
#include "sim/explore/traits.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

std::vector<std::uint64_t> combinations_in(const Scenario& scenario) {
  std::vector<std::uint64_t> combinations;
  const auto add = [&](const auto&... names) {
    Digest digest;
    (digest.add(std::string_view{names}), ...);
    combinations.push_back(digest.value());
  };
  for (const RouteTraits& route : traits_of(scenario)) {
    for (auto setting = route.settings.begin(); setting != route.settings.end(); ++setting) {
      add(route.kind, *setting);
      for (auto other = setting; other != route.settings.end(); ++other) add(*setting, *other);
    }
    for (auto fault = route.faults.begin(); fault != route.faults.end(); ++fault) {
      add(route.kind, fault->form);
      for (const std::string_view setting : route.settings) {
        add(fault->form, setting);
        add(route.kind, fault->form, setting);
      }
      for (auto later = fault + 1; later != route.faults.end() && later->begin <= fault->end; ++later) {
        add(fault->form, later->form);
        add(route.kind, fault->form, later->form);
      }
    }
  }
  std::ranges::sort(combinations);
  combinations.erase(std::ranges::unique(combinations).begin(), combinations.end());
  return combinations;
}

/// About what share of the records fall due while no fault is there to excuse them.
double share_without_excuse(const Scenario& scenario) {
  constexpr std::int64_t samples = 16;
  const Duration reaction = 2 * client_timeouts(scenario.config.kafka).session;
  double records = 0;
  for (const Workload& workload : scenario.workloads) {
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      const Instant time = workload.send_time(workload.records * sample / samples);
      const auto excuses = [&](const Fault& fault) {
        return fault.at <= time + std::chrono::seconds{5} && time <= end_of(fault, scenario) + reaction;
      };
      if (std::ranges::none_of(scenario.faults, excuses))
        records += static_cast<double>(workload.records) / samples;
    }
  }
  return records / static_cast<double>(count_records(scenario));
}

}  // namespace

void Novelty::note_run(const Scenario& scenario) {
  for (const std::uint64_t combination : combinations_in(scenario)) ++runs_by_combination_[combination];
}

double Novelty::of(const Scenario& scenario) const {
  const std::vector<std::uint64_t> combinations = combinations_in(scenario);
  double sum = 0;
  for (const std::uint64_t combination : combinations) {
    const auto found = runs_by_combination_.find(combination);
    sum += 1 / (1.0 + (found == runs_by_combination_.end() ? 0 : found->second));
  }
  // The plain sum would always choose the largest scenario, and the mean the smallest. The exponents are
  // those with which the mutants were found soonest.
  const double score = sum / std::pow(1 + static_cast<double>(combinations.size()), 0.3) /
                       std::pow(estimated_run_cost(scenario), 0.8);
  if (scenario.subject != engine_subject) return score;
  // Faults must leave records to judge. Beyond a point, they would gain only by missing the traffic.
  return score * std::clamp(share_without_excuse(scenario), 0.05, 0.8);
}

}  // namespace tarry::sim
