#pragma once

#include <functional>
#include <future>
#include <list>
#include <map>

#include "sim/live/admin.hpp"
#include "sim/live/fleet.hpp"
#include "sim/live/live.hpp"

namespace tarry::sim {

/// Injects a live run's faults, each at its time.
class Saboteur {
 public:
  /// All must outlive it.
  Saboteur(const Scenario& scenario, const LiveOptions& options, Fleet& fleet, int log, Chronicle& chronicle);

  /// Call it often; it does not wait. Throws HarnessError.
  void advance();
  /// Every fault has begun, and those that heal have healed.
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] const std::vector<std::string>& ineffective() const { return ineffective_; }

  /// Why a fault of this kind cannot be injected, or null.
  static const char* objection_to(const std::string& kind, const LiveOptions& options);

 private:
  void inject(const Fault& fault);
  void restart_broker(const Fault& fault, props::Fault line);
  void run_broker_command(const char* verb, int broker) const;

  const Scenario* scenario_;
  const LiveOptions* options_;
  Fleet* fleet_;
  int log_;
  Chronicle* chronicle_;
  std::size_t injected_ = 0;
  std::multimap<Instant, std::function<void()>> healing_;
  std::list<std::future<void>> under_way_;
  std::vector<std::string> ineffective_;
};

}  // namespace tarry::sim
