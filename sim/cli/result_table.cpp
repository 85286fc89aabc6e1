#include "sim/cli/result_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "sim/cli/terminal.hpp"

namespace tarry::sim {
namespace {

constexpr std::string_view row_format =
    "{:<5}  {:<{}}  {:>6}  {:>17}  {:>7}  {:>7}  {:>7}  {:>9}  {:>9}  {:>9}  {:>7}\n";

std::string rounded_time(double seconds) {
  if (std::abs(seconds) < 1) return fmt::format("{:.1f} ms", seconds * 1000);
  return fmt::format("{:.{}f} s", seconds, seconds < 1000 ? 1 : 0);
}

std::string rounded_time(Duration length) {
  return rounded_time(std::chrono::duration<double>{length}.count());
}

void print_note(const std::string& text) { fmt::print("       {}\n", printable(text, "\n       ")); }

std::string verdict_label(Verdict verdict) {
  constexpr std::array names{"pass ", "FAIL ", "ERROR"};
  constexpr std::array colours{"32", "1;31", "1;33"};
  const auto index = static_cast<std::size_t>(verdict);
  if (!use_colour()) return names.at(index);
  return fmt::format("\x1b[{}m{}\x1b[0m", colours.at(index), names.at(index));
}

}  // namespace

ResultTable::ResultTable(std::size_t longest_name)
    : name_width_{std::max(std::string_view{"scenario"}.size(), longest_name)} {}

void ResultTable::print(const Result& result) {
  if (totals_.empty()) {
    fmt::print(row_format, "", "scenario", name_width_, "seed", "delivered", "repeats", "excused", "checked",
               "late p50", "late max", result.live ? "live" : "simulated", "took");
  }
  ++totals_[result.verdict];

  const props::RunStats& stats = result.stats;
  fmt::print(row_format, verdict_label(result.verdict),
             printable(run_label(result.scenario, result.settings)), name_width_,
             static_cast<std::uint64_t>(result.seed), fmt::format("{} of {}", stats.delivered, stats.routed),
             stats.duplicates, stats.excused, fmt::format("{:.0f}%", 100 * stats.checked),
             rounded_time(stats.late_p50), rounded_time(stats.late_max), rounded_time(result.virtual_s),
             fmt::format("{:.2f} s", result.wall_s));

  const bool first_of_scenario = std::exchange(last_scenario_, result.scenario) != result.scenario;
  if (first_of_scenario && !result.skipped_checks.empty()) {
    print_note(fmt::format("checks not applied: {}", fmt::join(result.skipped_checks, ", ")));
  }
  for (const props::Violation& violation : result.violations) {
    const bool expected = std::ranges::count(result.expected_violations, violation.check) > 0;
    print_note(fmt::format("{} x{}{}: {}", violation.check, violation.count, expected ? " (expected)" : "",
                           violation.example));
  }
  for (const std::string& check : result.missing_violations) {
    print_note(fmt::format("{} was expected to fail, and held", check));
  }
  if (stats.dead_lettered > 0) print_note(fmt::format("{} records were dead-lettered", stats.dead_lettered));
  if (stats.dropped > 0) print_note(fmt::format("{} records were dropped", stats.dropped));
  if (stats.cancelled > 0) print_note(fmt::format("{} records were cancelled or replaced", stats.cancelled));
  if (stats.held > 0)
    print_note(
        fmt::format("{} records are held: they are behind an obstacle that never ends, have no due time, or "
                    "keep coming back",
                    stats.held));
  for (const std::string& fault : result.ineffective_faults) {
    print_note(fmt::format("the {} never took effect", fault));
  }
  if (!result.unsupported_requests.empty())
    print_note(fmt::format("the cluster refused what it does not simulate: {}",
                           fmt::join(result.unsupported_requests, ", ")));
  std::ranges::for_each(result.notes(), print_note);
  if (!result.error.empty() && !result.bad_input) print_note(result.error);
  if (!result.warning.empty()) print_note(result.warning);
  if (!result.out.empty()) print_note("files in " + result.out);
}

void ResultTable::print_totals() {
  fmt::print("{} passed, {} failed", totals_[Verdict::pass], totals_[Verdict::fail]);
  if (totals_[Verdict::error] > 0) fmt::print(", {} could not be judged", totals_[Verdict::error]);
  fmt::print("\n");
}

}  // namespace tarry::sim
