#include "bench/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "plots/plots.hpp"

namespace tarry::bench {
namespace {

double median_of(std::vector<double> runs) {
  std::ranges::sort(runs);
  return runs.at(runs.size() / 2);
}

/// A bound that a measured value should meet.
struct PerformanceTarget {
  const char* name;
  double value;
  enum class Bound : std::uint8_t { at_least, at_most } bound;
  double limit;

  [[nodiscard]] bool is_met() const { return bound == Bound::at_least ? value >= limit : value <= limit; }
};

std::vector<PerformanceTarget> targets_of(const Results& results) {
  // A value that was not measured is NaN, and so is a ratio with it. Such targets are removed at the end.
  const auto median = [&](const std::string& quantity, const std::string& name) {
    const auto found = results.runs.find(quantity);
    return found == results.runs.end() || !found->second.contains(name) ? std::nan("")
                                                                        : median_of(found->second.at(name));
  };
  const auto ratio_to_best_baseline = [&](const char* quantity) {
    return median(quantity, "tarry") / std::min(median(quantity, "pause-seek"), median(quantity, "spring"));
  };
  const auto ratio = [&](const char* quantity, const char* one, const char* other) {
    return median(quantity, one) / median(quantity, other);
  };
  using enum PerformanceTarget::Bound;
  const char* rate = "records_per_s";
  std::vector<PerformanceTarget> all{
      {"throughput_vs_best_peer",
       std::min(ratio(rate, "tarry", "pause-seek"), ratio(rate, "tarry", "spring")), at_least, 1.1},
      {"throughput_vs_copy_loop", ratio(rate, "tarry", "copy-loop"), at_least, 0.85},
      {"exactly_once_vs_at_least_once", ratio(rate, "tarry-exactly-once", "tarry"), at_least, 0.8},
      {"p99_late_ms", median("p99_late_ms", "tarry"), at_most, 10},
      {"p99_late_vs_best_peer", ratio_to_best_baseline("p99_late_ms"), at_most, 0.7},
      {"cpu_vs_best_peer", ratio_to_best_baseline("cpu_s_per_million"), at_most, 0.9},
      {"memory_growth", ratio("peak_mb_with_waiting", "10000000", "1000000"), at_most, 1.1},
      {"memory_mb", median("peak_mb_with_waiting", "10000000"), at_most, 78},
      {"idle_routes_cpu_growth", ratio("routes_idle_cpu_percent", "100", "10"), at_most, 12},
      {"busy_routes_cpu_growth", ratio("routes_busy_cpu_percent", "100", "10"), at_most, 12},
      {"handler_vs_peer", ratio("calls_per_s", "tarry-handler", "parallel-consumer"), at_least, 1},
      {"bytes_per_schedule",
       std::max(median("schedules", "bytes_each"), median("schedules", "bytes_each_after_recovery")), at_most,
       100},
      {"restore_vs_bare_read", ratio("restore_s", "tarry", "bare-read"), at_most, 1.5},
      {"schedule_recovery_s", median("schedules", "recovery_s"), at_most, 60},
      {"schedule_p99_late_ms", median("schedules", "p99_late_ms"), at_most, 20},
      {"simulator_times_real_time", median("simulator", "times_real_time"), at_least, 25'000},
      {"simulator_runs_per_s", median("simulated_crashes_per_s", "one_core"), at_least, 10},
      {"simulator_on_two_cores", ratio("simulated_crashes_per_s", "two_cores", "one_core"), at_least, 1.8},
      {"simulator_time_growth", ratio("simulated_records_s", "1000000", "100000"), at_most, 11},
      {"simulator_memory_growth", ratio("simulated_records_mb", "1000000", "100000"), at_most, 11},
      {"simulator_million_s", median("simulated_records_s", "1000000"), at_most, 20},
      {"simulator_million_mb", median("simulated_records_mb", "1000000"), at_most, 1000},
      {"python_service_cpu_s", median("service_cpu_s", "python"), at_most, 3},
      {"go_service_cpu_s", median("service_cpu_s", "go"), at_most, 3},
      {"java_service_cpu_s", median("service_cpu_s", "java"), at_most, 10},
      {"spring_boot_service_cpu_s", median("service_cpu_s", "spring-boot"), at_most, 30},
  };
  std::erase_if(all, [](const PerformanceTarget& target) { return std::isnan(target.value); });
  return all;
}

std::string rounded(double value) { return fmt::format("{:.{}f}", value, value >= 100 ? 0 : 2); }

}  // namespace

void Results::add(const std::string& quantity, const std::string& name, double value) {
  runs[quantity][name].push_back(value);
  if (!is_warm_up) fmt::print(stderr, "  {:<32} {:<20} {:>9}\n", quantity, name, rounded(value));
}

std::string to_text(const Results& results) {
  std::string text = "\nMedians\n";
  for (const auto& [quantity, all] : results.runs) {
    for (const auto& [name, runs] : all)
      text += fmt::format("  {:<32} {:<20} {:>9}\n", quantity, name, rounded(median_of(runs)));
  }
  text += "\nTargets\n";
  for (const PerformanceTarget& target : targets_of(results)) {
    text += fmt::format("  {:<7} {:<30} {:>9}   at {} {}\n", target.is_met() ? "met" : "MISSED", target.name,
                        rounded(target.value),
                        target.bound == PerformanceTarget::Bound::at_least ? "least" : "most",
                        rounded(target.limit));
  }
  return text;
}

std::string to_json(const Results& results) {
  nlohmann::json json{{"runs", results.runs}, {"missed", nlohmann::json::array()}};
  for (const auto& [quantity, all] : results.runs) {
    for (const auto& [name, runs] : all) json["medians"][quantity][name] = median_of(runs);
  }
  for (const PerformanceTarget& target : targets_of(results)) {
    json[target.name] = target.value;
    if (!target.is_met()) json["missed"].push_back(target.name);
  }
  return json.dump();
}

void draw_plots(const Results& results, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  if (const auto rates = results.runs.find("records_per_s"); rates != results.runs.end()) {
    std::vector<plots::Bar> bars;
    for (const auto& [name, runs] : rates->second) bars.push_back({name, median_of(runs) / 1000});
    plots::draw_bars(bars, "Draining a backlog that is due", "thousand records a second",
                     folder / "throughput.png");
  }
  std::vector<plots::Curve> curves;
  curves.reserve(results.lateness.size());
  for (const auto& [name, sorted] : results.lateness) curves.push_back({name, sorted});
  if (!curves.empty())
    plots::draw_percentiles(curves, std::nullopt, "Lateness at 10,000 records a second",
                            folder / "lateness.png");
}

}  // namespace tarry::bench
