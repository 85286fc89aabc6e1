#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "props/checks/verdict.hpp"

namespace tarry::plots {

/// What a report says besides the evidence. All of it is plain text.
struct ReportSummary {
  std::string title;
  std::string description;
  bool passed;
  std::vector<props::Violation> violations;
  std::vector<std::string> expected_violations;
  std::vector<std::pair<std::string, std::string>> facts;
  std::vector<std::string> notes{};
};

/// Throws PlotError.
void draw_all(const props::HistoryIndex& evidence, const std::string& title,
              const std::filesystem::path& folder);
/// So that an earlier run's do not pass for this one's.
void remove_pictures(const std::filesystem::path& folder);

/// One page that needs no other file. It takes in whatever pictures the folder has.
std::string report_html(const ReportSummary& summary, const props::HistoryIndex& evidence,
                        const std::filesystem::path& folder);

}  // namespace tarry::plots
