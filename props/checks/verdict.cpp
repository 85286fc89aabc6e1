#include "props/checks/verdict.hpp"

#include <algorithm>
#include <array>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

struct Check {
  const char* name;
  CheckResult (*run)(const HistoryIndex&);
};

constexpr std::array checks{
    Check{"loss", check_loss},           Check{"early", check_early},
    Check{"late", check_late},           Check{"order", check_order},
    Check{"duplicate", check_duplicate}, Check{"cancel", check_cancel},
    Check{"integrity", check_integrity}, Check{"give-up", check_give_up},
    Check{"buffered", check_buffered},   Check{"exit", check_exit},
};

/// By nearest rank.
Duration percentile(const std::vector<Duration>& sorted, std::size_t percent) {
  return sorted.empty() ? Duration::zero() : sorted[((sorted.size() * percent + 99) / 100) - 1];
}

void count(const RecordHistory& journey, const HistoryIndex& evidence, RunStats& result) {
  if (is_held(journey, evidence)) ++result.held;
  if (journey.dropped != never) ++result.dropped;
  if (journey.cancelled != never && !journey.arrived()) ++result.cancelled;
  if (!journey.arrived()) return;
  if (journey.dead_letter() != nullptr) ++result.dead_lettered;
  if (!std::ranges::all_of(journey.deliveries, &Delivered::dead_letter)) ++result.delivered;
  result.duplicates += journey.deliveries.size() - 1;
  if (journey.delivered() && classify_lateness(journey, evidence) == LatenessClass::excused) ++result.excused;
}

}  // namespace

std::vector<std::string> check_names() {
  std::vector<std::string> names;
  std::ranges::transform(checks, std::back_inserter(names), &Check::name);
  return names;
}

std::vector<Violation> find_violations(const HistoryIndex& evidence) {
  std::vector<Violation> violations;
  for (const Check& check : checks) {
    CheckResult findings = check.run(evidence);
    if (findings.count > 0)
      violations.push_back(
          {check.name, findings.count, std::move(findings.example), std::move(findings.records)});
  }
  return violations;
}

RunStats compute_stats(const HistoryIndex& evidence) {
  const std::vector<Duration> late = sorted_lateness(evidence);
  RunStats result{
      .produced = evidence.produced_count,

      .late_p50 = percentile(late, 50),
      .late_p99 = percentile(late, 99),
      .late_max = percentile(late, 100),
  };
  evidence.for_each_record([&](const RecordHistory& journey) { count(journey, evidence, result); });
  return result;
}

std::vector<Duration> sorted_lateness(const HistoryIndex& evidence) {
  std::vector<Duration> late;
  evidence.for_each_record([&](const RecordHistory& journey) {
    if (journey.delivered()) late.push_back(lateness(journey));
  });
  std::ranges::sort(late);
  return late;
}

}  // namespace tarry::props
