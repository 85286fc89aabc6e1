#include "plots/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "plots/excuses_html.hpp"
#include "plots/html.hpp"
#include "plots/order_cycle_svg.hpp"
#include "plots/plots.hpp"
#include "plots/timeline_html.hpp"

namespace tarry::plots {
namespace {

namespace fs = std::filesystem;

/// One of the pictures in a report.
struct Picture {
  std::string_view name;  ///< The file's name, without its extension.
  const char* caption;
  decltype(&draw_lateness_over_time) draw;
};

constexpr std::array pictures{
    Picture{"precision", "Lateness of each record", draw_lateness_over_time},
    Picture{"latency", "Lateness by percentile", draw_lateness_percentiles},
    Picture{"backlog", "Backlog", draw_backlog},
    Picture{"throughput", "Throughput", draw_throughput},
    Picture{"ownership", "Who had which partition", draw_ownership},
};

fs::path file_of(const Picture& picture, const fs::path& folder, const char* extension) {
  return (folder / picture.name).replace_extension(extension);
}

std::string checks_table(const ReportSummary& summary, const props::Spec& spec) {
  std::string html = "<h2>Checks</h2>\n<table>\n";
  const bool cut_short =
      std::ranges::count(summary.violations, props::assertion_check, &props::Violation::check) > 0;
  for (const std::string& check : props::check_names()) {
    if (check == props::custom_check && !summary.has_invariant) continue;
    const auto violation = std::ranges::find(summary.violations, check, &props::Violation::check);
    const bool expected = std::ranges::count(summary.expected_violations, check) > 0;
    std::string outcome =
        expected ? badge("fail", "holds") + " It was expected to fail." : badge("pass", "holds");
    if (cut_short || std::ranges::count(spec.skipped_checks, check) > 0) outcome = "not applied";
    if (violation != summary.violations.end()) {
      outcome = fmt::format(R"({} <a href="#{}">The first</a>)",
                            badge(expected ? "pass" : "fail", fmt::format("fails ×{}{}", violation->count,
                                                                          expected ? ", as expected" : "")),
                            check);
    }
    html += fmt::format("<tr><td>{}<td>{}\n", check, outcome);
  }
  return html + "</table>\n";
}

std::string violation_section(const props::Violation& violation, const props::HistoryIndex& index,
                              int brokers) {
  std::string html = fmt::format("<h2 id=\"{0}\">Why {0} fails</h2>\n<p>{1}\n", violation.check,
                                 escape_html(violation.example));
  const std::vector<const props::RecordHistory*>& records = violation.records;
  if (records.size() > 1)
    html += "<p>" + order_cycle_svg(records) + timeline_table(*records.front(), index, brokers);
  return records.empty() ? html : html + timeline_table(*records.back(), index, brokers);
}

}  // namespace

void draw_all(const props::HistoryIndex& index, const std::string& title, const fs::path& folder) {
  for (const Picture& picture : pictures) picture.draw(index, title, file_of(picture, folder, ".png"));
}

void remove_pictures(const fs::path& folder) {
  for (const Picture& picture : pictures) {
    for (const char* extension : {".png", ".svg"}) fs::remove(file_of(picture, folder, extension));
  }
}

std::string report_html(const ReportSummary& summary, const props::HistoryIndex& index,
                        const fs::path& folder) {
  const char* verdict = summary.passed ? "pass" : "fail";
  std::string html = fmt::format("<h1>{} {}</h1>\n<p>{}\n<table>\n", badge(verdict, verdict),
                                 escape_html(summary.title), escape_html(summary.description));
  for (const auto& [name, value] : summary.facts)
    html += fmt::format("<tr><td>{}<td>{}\n", escape_html(name), escape_html(value));
  html += "</table>\n";
  for (const std::string& note : summary.notes) html += fmt::format("<p>Note: {}.\n", escape_html(note));
  if (!summary.root_cause.empty()) html += "<h2>Root cause</h2>\n";
  for (const std::string& sentence : summary.root_cause)
    html += fmt::format("<p>{}\n", escape_html(sentence));
  html += checks_table(summary, *index.spec);
  for (const props::Violation& violation : summary.violations)
    html += violation_section(violation, index, summary.brokers);
  html += excuses_section(index);
  html += "<h2>Over time</h2>\n";
  for (const Picture& picture : pictures)
    html += embedded_picture(file_of(picture, folder, ".svg"), picture.caption);
  return html_page(summary.title, html);
}

}  // namespace tarry::plots
