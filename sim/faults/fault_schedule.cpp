#include "sim/faults/fault_schedule.hpp"

#include <algorithm>
#include <utility>

#include "sim/faults/registry.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {

Instant FaultSchedule::next_step_time() const {
  return std::min(next_later_step_time(), next_injection_time());
}

void FaultSchedule::step() {
  if (!later_steps_.empty() && next_later_step_time() <= next_injection_time()) {
    const auto [fault, run] = std::move(later_steps_.extract(later_steps_.begin()).mapped());
    run();
    take_later_steps(*fault);
    return;
  }
  ActiveFault& fault = injected_.emplace_back(*testbed_, testbed_->scenario().faults.at(injected_.size()));
  inject(fault, *testbed_);
  if (fault.plan().lasts && fault.heal) fault.later_steps.emplace(fault.planned_end(), fault.heal);
  take_later_steps(fault);
}

void FaultSchedule::take_later_steps(ActiveFault& fault) {
  for (auto& [time, run] : std::exchange(fault.later_steps, {}))
    later_steps_.emplace(time, Step{&fault, std::move(run)});
}

std::vector<std::string> FaultSchedule::ineffective_faults() const {
  std::vector<std::string> texts;
  for (const ActiveFault& fault : injected_) {
    if (!fault.took_effect) texts.push_back(fault.plan().kind + " at " + duration_to_text(fault.plan().at));
  }
  return texts;
}

Instant FaultSchedule::next_injection_time() const {
  const std::vector<Fault>& faults = testbed_->scenario().faults;
  return injected_.size() < faults.size() ? faults[injected_.size()].at : never;
}

}  // namespace tarry::sim
