#include "sim/faults/fault_schedule.hpp"

#include <algorithm>

#include "sim/faults/registry.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {

Instant FaultSchedule::next_step_time() const { return std::min(next_heal_time(), next_injection_time()); }

void FaultSchedule::step() {
  if (!heals_.empty() && next_heal_time() <= next_injection_time()) {
    heals_.extract(heals_.begin()).mapped()->heal();
    return;
  }
  ActiveFault& fault = injected_.emplace_back(*testbed_, testbed_->scenario().faults.at(injected_.size()));
  inject(fault, *testbed_);
  if (fault.plan().lasts && fault.heal) heals_.emplace(fault.planned_end(), &fault);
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
