#include "sim/cli/scenario_flags.hpp"

#include <algorithm>
#include <utility>

#include "sim/run/known_names.hpp"

namespace tarry::sim {

ParseOptions parse_options(const ScenarioFlags& flags) {
  if (flags.command.empty()) return {.subject = flags.subject};
  if (!flags.subject.empty())
    throw ConfigError{"--subject and a command after -- both name the subject; give one"};
  return {.command = Command{flags.command, std::filesystem::current_path()}};
}

Scenario with_flags(Scenario scenario, const ScenarioFlags& flags) {
  if (flags.seed) scenario.seed = Seed{*flags.seed};
  if (!flags.checks.empty()) scenario.expect.checks = flags.checks;
  if (!scenario.expect.command && std::ranges::count(flags.checks, props::custom_check) > 0)
    throw ConfigError{"--checks: `custom` runs the `command` of a scenario's [expect], and there is none"};
  return scenario;
}

Scenario load_with_flags(const std::filesystem::path& file, const ScenarioFlags& flags) {
  return with_flags(load_scenario(file, known_names(), parse_options(flags)), flags);
}

void forget_expected_outcome(Scenario& scenario) {
  scenario.description.clear();
  std::vector<std::string>& checks = scenario.expect.checks;
  for (const std::string& check : std::exchange(scenario.expect.violations, {})) {
    if (!checks.empty() && std::ranges::count(checks, check) == 0) checks.push_back(check);
  }
}

}  // namespace tarry::sim
