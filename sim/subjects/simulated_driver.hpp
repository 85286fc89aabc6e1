#pragma once

#include <filesystem>
#include <map>

#include "sim/runtime/process.hpp"
#include "sim/subjects/node_driver.hpp"

namespace tarry::sim {

/// What the drivers of simulated runs have in common. Each instance has a simulated host for the whole run,
/// and a new simulated process each time it starts.
///
/// Call a driver only from a fiber. It must outlive `Simulation::run`.
class SimulatedDriver : public NodeDriver {
 public:
  /// Instance N keeps its files in `folder`/N.
  explicit SimulatedDriver(std::filesystem::path folder) : folder_{std::move(folder)} {}

  void kill(int instance) override;
  /// Freezes may overlap. The process resumes when all of them have ended.
  std::function<void()> freeze(int instance) override;
  [[nodiscard]] bool keeps_failed_instances_down() const override { return false; }

  /// The host of an instance that has been started at least once.
  [[nodiscard]] Host& host(int instance) const { return *nodes_.at(instance).host; }

 protected:
  Process& add_process(int instance);
  /// The instance must be running.
  [[nodiscard]] Process& process(int instance) const { return *nodes_.at(instance).process; }

 private:
  struct Node {
    Host* host = nullptr;
    Process* process = nullptr;  ///< Null while the instance is down.
  };

  std::filesystem::path folder_;
  std::map<int, Node> nodes_;
};

}  // namespace tarry::sim
