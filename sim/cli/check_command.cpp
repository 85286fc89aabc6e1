#include "sim/cli/check_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/cli/result_table.hpp"
#include "sim/run/saved_run.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {

ExitCode check_command(const CheckFlags& flags) {
  ExitCode worst = ExitCode::passed;
  std::vector<Result> results;
  for (const std::string& folder : flags.folders) {
    try {
      worst = std::max(worst, results.emplace_back(check_saved_run(folder, flags.checks)).exit_code());
    } catch (const ConfigError& error) {
      fmt::print(stderr, "{}\n", error.what());
      worst = std::max(worst, ExitCode::bad_input);
    }
  }
  if (flags.json || results.empty()) {
    for (const Result& result : results) fmt::print("{}\n", to_json(result));
    return worst;
  }
  ResultTable table{std::ranges::max(results, {}, [](const Result& result) {
                      return result.scenario.size();
                    }).scenario.size()};
  for (const Result& result : results) table.print(result);
  table.print_totals();
  return worst;
}

}  // namespace tarry::sim
