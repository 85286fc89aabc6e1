#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "props/checks/verdict.hpp"

// The report of one run: its pictures, and the page report.html that shows them with the verdict.
namespace tarry::plots {

/// The parts of a report that do not come from the history.
/// All strings are plain text, which the report escapes.
struct ReportSummary {
  std::string title;
  std::string description;
  bool passed;
  std::vector<props::Violation> violations;
  std::vector<std::string> expected_violations;  ///< The checks that a negative scenario must break.
  bool has_invariant = false;
  std::vector<std::pair<std::string, std::string>>
      facts;        ///< The name and the value of each row in the first table.
  int brokers = 0;  ///< How many lanes for brokers a timeline has.
  std::vector<std::string> notes{};
  std::vector<std::string> root_cause{};
};

/// Draws all of a run's pictures into `folder`. Throws PlotError.
void draw_all(const props::HistoryIndex& index, const std::string& title,
              const std::filesystem::path& folder);
/// Deletes the files that `draw_all` writes, so that an earlier run's pictures cannot end up in this run's
/// report.
void remove_pictures(const std::filesystem::path& folder);

/// Returns the report as one HTML page that needs no other file. The page embeds the pictures that `draw_all`
/// left in `folder`, and leaves out any that are missing.
std::string report_html(const ReportSummary& summary, const props::HistoryIndex& index,
                        const std::filesystem::path& folder);

}  // namespace tarry::plots
