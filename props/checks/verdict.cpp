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

/// Every check, under the name that users see. A new check needs an entry here.
constexpr std::array checks{
    Check{"loss", check_loss},           Check{"early", check_early},
    Check{"late", check_late},           Check{"order", check_order},
    Check{"duplicate", check_duplicate}, Check{"cancel", check_cancel},
    Check{"integrity", check_integrity}, Check{"give-up", check_give_up},
    Check{"buffered", check_buffered},   Check{"exit", check_exit},
    Check{"commit", check_commit},       Check{"command", check_command},
    Check{"rate", check_rate},           Check{custom_check, check_custom},
};

/// Uses the nearest-rank method. The percentile of no values is zero.
Duration percentile(const std::vector<Duration>& sorted, std::size_t percent) {
  return sorted.empty() ? Duration::zero() : sorted[((sorted.size() * percent + 99) / 100) - 1];
}

/// The time for which an obstacle stood in front of any record, or could have.
Duration excused_time(const HistoryIndex& index) {
  Duration total{};
  for (const Window& window : excused_periods(index))
    total += std::max(std::min(window.end, index.end) - window.begin, Duration::zero());
  return total;
}

void add_to_stats(const RecordHistory& record, const HistoryIndex& index, RunStats& stats) {
  if (is_held(record)) ++stats.held;
  if (record.dropped != never) ++stats.dropped;
  if (record.cancelled != never && !record.arrived()) ++stats.cancelled;
  if (!record.arrived()) return;
  if (record.dead_letter() != nullptr) ++stats.dead_lettered;
  if (!std::ranges::all_of(record.deliveries, &Delivered::dead_letter)) ++stats.delivered;
  stats.duplicates += record.repeats().size();
  if (record.delivered() && classify_lateness(record, index) == LatenessClass::excused) ++stats.excused;
}

}  // namespace

std::vector<std::string> check_names() {
  std::vector<std::string> names;
  std::ranges::transform(checks, std::back_inserter(names), &Check::name);
  names.emplace_back(assertion_check);
  return names;
}

std::vector<Violation> find_violations(const HistoryIndex& index) {
  std::vector<Violation> violations;
  for (const Check& check : checks) {
    if (std::ranges::count(index.spec->skipped_checks, check.name) > 0) continue;
    CheckResult result = check.run(index);
    if (result.count > 0)
      violations.push_back({check.name, result.count, std::move(result.example), std::move(result.records)});
  }
  return violations;
}

RunStats compute_stats(const HistoryIndex& index) {
  const std::vector<Duration> late = sorted_lateness(index);
  RunStats stats{
      .produced = index.events.all<Produced>().size(),
      .late_p50 = percentile(late, 50),
      .late_p99 = percentile(late, 99),
      .late_max = percentile(late, 100),
  };
  std::size_t without_excuse = 0;
  index.for_each_record([&](const RecordHistory& record) {
    ++stats.routed;
    add_to_stats(record, index, stats);
    if (record.delivered() && !has_excuse(record, index)) ++without_excuse;
  });
  stats.excused_time = excused_time(index);
  if (!late.empty()) stats.checked = static_cast<double>(without_excuse) / static_cast<double>(late.size());
  return stats;
}

std::vector<Window> excused_periods(const HistoryIndex& index) {
  std::vector<Window> windows;
  for (const HistoryIndex::RouteIndex& route_index : index.routes)
    std::ranges::copy(route_index.obstacles->any().merged(), std::back_inserter(windows));
  return Windows{std::move(windows), {}}.merged();
}

std::vector<Instant> ready_times_of_lost(const HistoryIndex& index) {
  std::vector<Instant> times;
  index.for_each_record([&](const RecordHistory& record) {
    if (is_lost(record)) times.push_back(record.ready);
  });
  return times;
}

std::vector<Duration> sorted_lateness(const HistoryIndex& index) {
  std::vector<Duration> late;
  index.for_each_record([&](const RecordHistory& record) {
    if (record.delivered()) late.push_back(lateness(record));
  });
  std::ranges::sort(late);
  return late;
}

}  // namespace tarry::props
