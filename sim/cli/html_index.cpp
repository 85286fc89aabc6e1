#include "sim/cli/html_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "plots/html.hpp"

namespace tarry::sim {
namespace {

std::string table_row(const Result& result) {
  constexpr std::array verdicts{"pass", "fail", "error"};
  const char* verdict = verdicts.at(static_cast<std::size_t>(result.verdict));
  std::string name = plots::escape_html(run_label(result.scenario, result.settings));
  if (!result.out.empty()) {
    name = fmt::format(R"(<a href="{}/{}">{}</a>)",
                       plots::percent_encode(std::filesystem::path{result.out}.filename().string()),
                       result.error.empty() ? "report.html" : "run.log", name);
  }
  std::string problems = result.error;
  for (const props::Violation& violation : result.violations)
    problems += fmt::format("{} ×{} ", violation.check, violation.count);
  const props::RunStats& stats = result.stats;
  return fmt::format("<tr><td>{}<td>{}<td>{}<td>{} of {}<td>{}<td class=figure>{}<td class=figure>{}<td>{}\n",
                     plots::badge(verdict, verdict), name, static_cast<std::uint64_t>(result.seed),
                     stats.delivered, stats.routed, stats.duplicates,
                     props::format_milliseconds(stats.late_p50), props::format_milliseconds(stats.late_max),
                     plots::escape_html(problems));
}

}  // namespace

std::string to_html_index(std::vector<Result> results, const std::string& picture) {
  std::ranges::stable_sort(results, std::greater{}, &Result::verdict);
  const std::string title = fmt::format(
      "{} of {} runs passed", std::ranges::count(results, Verdict::pass, &Result::verdict), results.size());
  std::string html = fmt::format(
      "<h1>{}</h1>\n{}<table>\n<tr><th><th>Scenario<th>Seed<th>Delivered<th>Repeats<th>Median lateness<th>At "
      "most<th>Violations\n",
      title, picture);
  for (const Result& result : results) html += table_row(result);
  return plots::html_page(title, html + "</table>\n");
}

}  // namespace tarry::sim
