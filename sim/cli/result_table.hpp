#pragma once

#include <map>
#include <string>

#include "sim/run/result.hpp"

namespace tarry::sim {

/// The table that `run` and `check` print on standard output. Each run gets a row as soon as it ends,
/// followed by notes on whatever needs attention, such as violations.
class ResultTable {
 public:
  explicit ResultTable(std::size_t longest_name);

  /// Prints the row and the notes for one run. The first call also prints the column headings.
  void print(const Result& result);
  /// Prints how many runs passed, failed, and could not be judged.
  void print_totals();

 private:
  std::size_t name_width_;
  std::string last_scenario_;
  std::map<Verdict, std::size_t> totals_;
};

}  // namespace tarry::sim
