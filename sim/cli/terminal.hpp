#pragma once

#include <filesystem>
#include <map>
#include <span>

#include "sim/run/result.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// One that can be drawn on.
bool is_terminal(int descriptor);

/// Results for people: a row for each run, with whatever needs attention below it.
class ResultTable {
 public:
  explicit ResultTable(std::span<const std::filesystem::path> files);

  void print(const Result& result, const Scenario& scenario);
  void print_totals();

 private:
  std::size_t name_width_;
  std::string last_scenario_;
  std::map<Verdict, std::size_t> totals_;
};

}  // namespace tarry::sim
