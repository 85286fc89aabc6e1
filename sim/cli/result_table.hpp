#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "sim/run/result.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// The table that `tarry-sim run` prints on standard output. Each run gets a row as soon as it ends, followed
/// by notes on whatever needs attention, such as violations.
class ResultTable {
 public:
  /// `files` are the scenario files that will be run. Their names decide the width of the name column.
  explicit ResultTable(std::span<const std::filesystem::path> files);

  /// Prints the row and the notes for one run. The first call also prints the column headings.
  void print(const Result& result, const Scenario& scenario);
  /// Prints how many runs passed, failed, and could not be judged.
  void print_totals();

 private:
  std::size_t name_width_;
  std::string last_scenario_;
  std::map<Verdict, std::size_t> totals_;
};

}  // namespace tarry::sim
