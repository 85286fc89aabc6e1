#pragma once

#include <map>
#include <stop_token>

#include "sim/runtime/process.hpp"
#include "sim/subjects/node_driver.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {

/// The driver for simulated runs. It runs a subject that is linked into this program, on fibers.
///
/// Each instance has a simulated host for the whole run, and a new simulated process each time it starts.
/// Call the driver only from a fiber. It must outlive `Simulation::run`. If the subject throws ConfigError,
/// the run ends with ScenarioRefused.
class InProcessDriver final : public NodeDriver {
 public:
  InProcessDriver(Subject subject, Config config);

  void start(int instance, ExitCallback on_exit) override;
  void stop(int instance) override;
  void kill(int instance) override;
  /// Freezes may overlap. The process resumes when all of them have ended.
  std::function<void()> freeze(int instance) override;
  [[nodiscard]] bool keeps_failed_instances_down() const override { return false; }

  /// The host of an instance that has been started at least once.
  [[nodiscard]] Host& host(int instance) const { return *nodes_.at(instance).host; }

 private:
  struct Node {
    Host* host = nullptr;
    Process* process = nullptr;  ///< Null while the instance is down.
    std::stop_source stop{};
  };

  Exit run_subject(int instance, const std::stop_token& stop);

  Subject subject_;
  Config config_;
  std::map<int, Node> nodes_;
};

}  // namespace tarry::sim
