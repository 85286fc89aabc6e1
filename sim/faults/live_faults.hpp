#pragma once

#include <functional>
#include <future>
#include <list>
#include <map>

#include "sim/client/admin.hpp"
#include "sim/run/live_run.hpp"
#include "sim/subjects/live_nodes.hpp"

namespace tarry::sim {

/// Injects a live run's faults, each at its time.
class LiveFaults {
 public:
  /// All must outlive it.
  LiveFaults(const Scenario& scenario, const LiveOptions& options, LiveNodes& fleet, int log,
             HistoryWriter& history_writer);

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
  LiveNodes* fleet_;
  int log_;
  HistoryWriter* history_writer_;
  std::size_t injected_ = 0;
  std::multimap<Instant, std::function<void()>> healing_;
  std::list<std::future<void>> under_way_;
  std::vector<std::string> ineffective_;
};

}  // namespace tarry::sim
