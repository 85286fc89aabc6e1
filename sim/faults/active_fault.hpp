#pragma once

#include <cstddef>
#include <functional>
#include <map>

#include "sim/faults/testbed.hpp"

namespace tarry::sim {

/// One fault of a scenario, from its injection to the end of the run.
///
/// Each file in kinds/ has a function that takes an ActiveFault and injects the fault. That function sets
/// `took_effect`, and says how to `heal` the fault. The fault excuses nothing by itself: whatever it gets in
/// the way of adds an obstacle event to the history. The object lives until the run ends, so callbacks may
/// keep a reference to it.
class ActiveFault {
 public:
  /// Adds the fault to the history now, so that it comes before the events that it causes. Both arguments
  /// must outlive this object.
  ActiveFault(Testbed& testbed, const Fault& planned);
  ActiveFault(const ActiveFault&) = delete;
  ActiveFault& operator=(const ActiveFault&) = delete;

  /// The fault as the scenario describes it.
  [[nodiscard]] const Fault& plan() const { return *plan_; }
  /// When the fault's `for` is over. For a fault without one, this is when the fault began.
  [[nodiscard]] Instant planned_end() const { return start_ + plan_->lasts.value_or(Duration::zero()); }

  /// The fault's event in the history. Do not keep the reference, because the history moves as it grows.
  props::Fault& event() { return std::get<props::Fault>(testbed_->event(event_index_)); }

  /// For a fault that has killed or stopped its instance. With a `for`, the instance is restored when the
  /// fault heals. Without one, the fault lasts until the scenario next has some instance running.
  void keep_instance_down();

  /// Undoes the fault. It is called at `planned_end`, if it is set and the fault has a `for`.
  std::function<void()> heal;
  /// For a fault of several steps: what else to do, and when. A step may add further steps.
  std::multimap<Instant, std::function<void()>> later_steps;
  /// Whether the fault changed anything. It may be set at any time. The result lists the faults that did not.
  bool took_effect = false;

 private:
  Testbed* testbed_;
  const Fault* plan_;
  Instant start_{};
  std::size_t event_index_ = 0;
};

}  // namespace tarry::sim
