#pragma once

#include <functional>

#include "sim/faults/kinds.hpp"
#include "sim/faults/testbed.hpp"

namespace tarry::sim {

/// When some instance is next meant to be running, from the time of `fault` on, or `never`.
Instant next_time_with_an_instance(const Scenario& scenario, const Fault& fault);

/// One fault as it is carried out. It lives until the run ends.
class ActiveFault {
 public:
  /// Writes its line, which so goes before those of its consequences.
  ActiveFault(Testbed& target, const Fault& planned);

  /// In the history. A kind sets its effects, and may correct when it ends.
  props::Fault& line() { return std::get<props::Fault>(testbed.history->at(line_)); }

  Testbed& testbed;
  const Fault& fault;
  /// Called after `for`, if the fault has one.
  std::function<void()> heal;
  /// May be set at any later time.
  bool took_effect = false;

  /// Notes that the fault comes between the instances and their groups.
  void mark_as_outage();
  /// For a crash or a leave: notes when it ends if it has no `for`, and arranges the restart if it has.
  void keep_instance_down();

 private:
  std::size_t line_;
};

}  // namespace tarry::sim
