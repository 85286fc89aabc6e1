#include "sim/explore/search_space.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/explore/simplify.hpp"
#include "sim/explore/vary_faults.hpp"

namespace tarry::sim {

Scenario SearchSpace::draw(Seed seed) const {
  if (options_->base) return vary_faults(*options_->base, seed, options_->fault_kinds);
  return with_subject_and_checks(generate_scenario(seed, generator_options()));
}

FaultOptions SearchSpace::fault_options() const {
  if (options_->base) return options_for_varying(*options_->base, options_->fault_kinds);
  return {.basic_only = !is_for_engine(), .kinds = options_->fault_kinds};
}

Scenario SearchSpace::with_faults(Scenario scenario, std::vector<Fault> faults) const {
  if (options_->base)
    return replace_faults(*options_->base, scenario.seed, std::move(faults), options_->fault_kinds);
  scenario.faults = std::move(faults);
  adjust_to_faults(scenario, generator_options());
  return with_subject_and_checks(std::move(scenario));
}

std::string SearchSpace::name() const {
  const std::set kinds(options_->fault_kinds.begin(), options_->fault_kinds.end());
  const char* generated = options_->config ? "scenarios for a configuration" : "whole scenarios";
  return fmt::format("{} of {}{}{}", options_->base ? "faults for a scenario" : generated,
                     is_for_engine() ? "the engine" : "a service", kinds.empty() ? "" : ", with only ",
                     fmt::join(kinds, ", "));
}

std::optional<Scenario> SearchSpace::adopt(const Scenario& scenario) const {
  if (options_->config && scenario.config != *options_->config) return std::nullopt;
  // The user's scenario may have lost an instance, a route or a topic that a fault names.
  if (options_->base) {
    Scenario unadjusted = *options_->base;
    unadjusted.faults = scenario.faults;
    if (!is_valid(unadjusted)) return std::nullopt;
  }
  return with_faults(scenario, scenario.faults);
}

bool SearchSpace::is_for_engine() const {
  return (options_->base ? options_->base->subject : options_->subject) == engine_subject;
}

GeneratorOptions SearchSpace::generator_options() const {
  return {.config = options_->config, .basic_only = !is_for_engine(), .fault_kinds = options_->fault_kinds};
}

Scenario SearchSpace::with_subject_and_checks(Scenario scenario) const {
  scenario.subject = options_->subject;
  scenario.command.reset();
  Expectations& expect = scenario.expect;
  expect.checks = options_->checks;
  if (options_->late) {
    expect.late = *options_->late;
  } else if (!is_for_engine() && expect.checks.empty()) {
    expect.checks = props::check_names();
    std::erase(expect.checks, "late");
    std::erase(expect.checks, props::custom_check);
  }
  return scenario;
}

}  // namespace tarry::sim
