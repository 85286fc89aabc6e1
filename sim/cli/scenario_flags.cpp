#include "sim/cli/scenario_flags.hpp"

#include "sim/run/known_names.hpp"

namespace tarry::sim {

Scenario load_with_flags(const std::filesystem::path& file, const ScenarioFlags& flags, Backend backend) {
  Scenario scenario = load_scenario(file, known_names(), {.backend = backend, .subject = flags.subject});
  if (flags.seed) scenario.seed = Seed{*flags.seed};
  if (!flags.checks.empty()) scenario.expect.checks = flags.checks;
  return scenario;
}

}  // namespace tarry::sim
