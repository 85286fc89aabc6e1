#include "sim/cli/shrink_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "sim/run/files.hpp"
#include "sim/run/interruption.hpp"
#include "sim/run/runner.hpp"

namespace tarry::sim {

ExitCode shrink_command(const std::string& file, const ShrinkFlags& flags) {
  Scenario scenario = load_with_flags(file, flags);
  const DiagnoseOptions options = diagnose_options(flags, scenario.command.has_value());
  forget_expected_outcome(scenario);

  std::vector<Failure> failures;
  Runner runner{1};
  runner.run_once({.scenario = &scenario, .seed = scenario.seed}, [&](const Result& result) {
    if (result.bad_input) throw ConfigError{fmt::format("{}:1: {}", file, result.error)};
    failures = failures_of(scenario, result);
  });
  runner.finish();
  if (failures.empty()) {
    fmt::print("{} fails no check on seed {}, so there is nothing to shrink\n", file,
               static_cast<std::uint64_t>(scenario.seed));
  }

  for (Failure& failure : failures) {
    make_output_folder(flags.out);
    failure.file = std::filesystem::path{flags.out} /
                   fmt::format("{}-{}.toml", std::filesystem::path{file}.stem().string(), failure.check);
  }
  catch_interruptions();
  std::ranges::for_each(diagnose(failures, options), print_failure);
  return exit_code(failures);
}

}  // namespace tarry::sim
