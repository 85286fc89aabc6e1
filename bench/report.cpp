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

struct Target {
  const char* name;
  double figure;
  enum class Bound : std::uint8_t { least, most } bound;
  double limit;

  [[nodiscard]] bool is_met() const { return bound == Bound::least ? figure >= limit : figure <= limit; }
};

std::vector<Target> targets_of(const Figures& figures) {
  const auto of = [&](const std::string& measure, const std::string& name) {
    const auto found = figures.runs.find(measure);
    return found == figures.runs.end() || !found->second.contains(name) ? std::nan("")
                                                                        : median_of(found->second.at(name));
  };
  const auto against_least = [&](const char* measure) {
    return of(measure, "tarry") / std::min(of(measure, "pause-seek"), of(measure, "spring"));
  };
  const auto ratio = [&](const char* measure, const char* one, const char* other) {
    return of(measure, one) / of(measure, other);
  };
  using enum Target::Bound;
  const char* rate = "records_per_s";
  std::vector<Target> all{
      {"throughput_vs_best_peer",
       std::min(ratio(rate, "tarry", "pause-seek"), ratio(rate, "tarry", "spring")), least, 2},
      {"throughput_vs_copy_loop", ratio(rate, "tarry", "copy-loop"), least, 0.8},
      {"exactly_once_vs_at_least_once", ratio(rate, "tarry-exactly-once", "tarry"), least, 0.7},
      {"p99_late_ms", of("p99_late_ms", "tarry"), most, 10},
      {"p99_late_vs_best_peer", against_least("p99_late_ms"), most, 0.1},
      {"cpu_vs_best_peer", against_least("cpu_s_per_million"), most, 1.0 / 3},
      {"memory_growth", ratio("peak_mb_with_waiting", "10000000", "1000000"), most, 1.1},
      {"memory_mb", of("peak_mb_with_waiting", "10000000"), most, 200},
      {"handler_vs_peer", ratio("calls_per_s", "tarry-handler", "parallel-consumer"), least, 1},
      {"bytes_per_schedule",
       std::max(of("schedules", "bytes_each"), of("schedules", "bytes_each_after_recovery")), most, 100},
      {"schedule_recovery_s", of("schedules", "recovery_s"), most, 60},
      {"schedule_p99_late_ms", of("schedules", "p99_late_ms"), most, 20},
      {"simulator_times_real_time", of("simulator", "times_real_time"), least, 25'000},
      {"simulator_runs_per_s", of("simulated_crashes_per_s", "one_core"), least, 10},
      {"simulator_on_two_cores", ratio("simulated_crashes_per_s", "two_cores", "one_core"), least, 1.8},
      {"simulator_time_growth", ratio("simulated_records_s", "1000000", "100000"), most, 12},
      {"simulator_memory_growth", ratio("simulated_records_mb", "1000000", "100000"), most, 12},
      {"simulator_million_s", of("simulated_records_s", "1000000"), most, 20},
      {"simulator_million_mb", of("simulated_records_mb", "1000000"), most, 1000},
  };
  std::erase_if(all, [](const Target& target) { return std::isnan(target.figure); });
  return all;
}

std::string rounded(double value) { return fmt::format("{:.{}f}", value, value >= 100 ? 0 : 2); }

}  // namespace

void Figures::add(const std::string& measure, const std::string& of, double value) {
  runs[measure][of].push_back(value);
  if (!warming) fmt::print(stderr, "  {:<26} {:<26} {:>9}\n", measure, of, rounded(value));
}

std::string to_text(const Figures& figures) {
  std::string text = "\nMedians\n";
  for (const auto& [measure, all] : figures.runs) {
    for (const auto& [name, runs] : all)
      text += fmt::format("  {:<26} {:<26} {:>9}\n", measure, name, rounded(median_of(runs)));
  }
  text += "\nTargets\n";
  for (const Target& target : targets_of(figures)) {
    text += fmt::format("  {:<7} {:<30} {:>9}   at {} {}\n", target.is_met() ? "met" : "MISSED", target.name,
                        rounded(target.figure), target.bound == Target::Bound::least ? "least" : "most",
                        rounded(target.limit));
  }
  return text;
}

std::string to_json(const Figures& figures) {
  nlohmann::json json{{"runs", figures.runs}, {"missed", nlohmann::json::array()}};
  for (const auto& [measure, all] : figures.runs) {
    for (const auto& [name, runs] : all) json["medians"][measure][name] = median_of(runs);
  }
  for (const Target& target : targets_of(figures)) {
    json[target.name] = target.figure;
    if (!target.is_met()) json["missed"].push_back(target.name);
  }
  return json.dump();
}

void draw(const Figures& figures, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  if (const auto rates = figures.runs.find("records_per_s"); rates != figures.runs.end()) {
    std::vector<plots::Bar> bars;
    for (const auto& [name, runs] : rates->second) bars.push_back({name, median_of(runs) / 1000});
    plots::draw_bars(bars, "Draining a backlog that is due", "thousand records a second",
                     folder / "throughput.png");
  }
  std::vector<plots::Curve> curves;
  curves.reserve(figures.lateness.size());
  for (const auto& [name, sorted] : figures.lateness) curves.push_back({name, sorted});
  if (!curves.empty())
    plots::draw_percentiles(curves, std::nullopt, "Lateness at 10,000 records a second",
                            folder / "lateness.png");
}

}  // namespace tarry::bench
