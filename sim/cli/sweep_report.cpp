#include "sim/cli/sweep_report.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "plots/plots.hpp"

namespace tarry::sim {
namespace {

using SeedResults = std::span<const Result>;

std::vector<SeedResults> by_combination(std::span<const Result> results) {
  std::vector<SeedResults> groups;
  while (!results.empty()) {
    const auto end = std::ranges::find_if(results, [&](const Result& result) {
      return result.scenario != results.front().scenario || result.settings != results.front().settings;
    });
    groups.emplace_back(results.begin(), end);
    results = {end, results.end()};
  }
  // A file that could not be read has no settings.
  std::erase_if(groups, [](SeedResults group) { return group.front().settings.empty(); });
  return groups;
}

std::optional<plots::LatenessSummary> summarize_lateness(SeedResults results) {
  std::vector<props::RunStats> runs;
  for (const Result& result : results) {
    if (result.stats.delivered > 0) runs.push_back(result.stats);
  }
  if (runs.empty()) return std::nullopt;
  const auto at_rank = [&](Duration props::RunStats::* field, std::size_t rank) {
    std::ranges::sort(runs, {}, field);
    return runs[rank].*field;
  };
  return {{at_rank(&props::RunStats::late_p50, runs.size() / 2),
           at_rank(&props::RunStats::late_p99, runs.size() / 2),
           at_rank(&props::RunStats::late_max, runs.size() - 1)}};
}

/// A spreadsheet would run text that begins like a formula, so that gets an apostrophe. "-2s" needs none.
std::string csv_field(std::string text) {
  const bool is_negative =
      text.starts_with('-') && std::all_of(text.begin() + 1, text.end(),
                                           [](unsigned char c) { return std::isalnum(c) != 0 || c == '.'; });
  if (text.find_first_of("=+-@\t\r") == 0 && !is_negative) text.insert(0, 1, '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
}

std::string csv_milliseconds(Duration length) {
  return fmt::format("{:.3f}", std::chrono::duration<double, std::milli>{length}.count());
}

}  // namespace

std::string sweep_csv(const Sweep& sweep, std::span<const Result> results) {
  std::string csv = "scenario";
  for (const SweepKey& key : sweep) csv += ',' + csv_field(key.path);
  csv += ",runs,passed,late_p50_ms,late_p99_ms,late_max_ms\n";
  for (const SeedResults group : by_combination(results)) {
    csv += csv_field(group.front().scenario);
    for (const Setting& setting : group.front().settings) csv += ',' + csv_field(setting.value);
    csv += fmt::format(",{},{}", group.size(), std::ranges::count(group, Verdict::pass, &Result::verdict));
    const std::optional<plots::LatenessSummary> late = summarize_lateness(group);
    csv += late ? fmt::format(",{},{},{}\n", csv_milliseconds(late->p50), csv_milliseconds(late->p99),
                              csv_milliseconds(late->max))
                : ",,,\n";
  }
  return csv;
}

void draw_sweep(const Sweep& sweep, std::span<const Result> results, const std::filesystem::path& png) {
  const auto& [path, values] = sweep.front();
  const std::vector<SeedResults> groups = by_combination(results);
  if (groups.empty()) throw plots::PlotError{"nothing was run"};
  const std::string& first_scenario = groups.front().front().scenario;
  const bool has_one_scenario = groups.back().front().scenario == first_scenario;
  std::vector<plots::SweepLine> lines;
  for (const SeedResults group : groups) {
    const Settings& settings = group.front().settings;
    std::string label = describe(Settings{settings.begin() + 1, settings.end()});
    if (!has_one_scenario) label.insert(0, group.front().scenario + ' ');
    auto line = std::ranges::find(lines, label, &plots::SweepLine::label);
    if (line == lines.end()) line = lines.insert(line, {label});
    line->points.resize(values.size());
    *(line->points.begin() + (std::ranges::find(values, settings.front().value) - values.begin())) =
        summarize_lateness(group);
  }
  plots::draw_sweep(path, values, lines,
                    fmt::format("{} ({})", has_one_scenario ? first_scenario + ": lateness" : "Lateness",
                                groups.front().front().live ? "live" : "simulated"),
                    png);
}

}  // namespace tarry::sim
