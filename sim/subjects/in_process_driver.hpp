#pragma once

#include <map>
#include <stop_token>

#include "sim/subjects/simulated_driver.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {

/// Runs a subject that is linked into this program, on fibers. If the subject throws ConfigError, the run
/// ends with ScenarioRefused.
class InProcessDriver final : public SimulatedDriver {
 public:
  InProcessDriver(Subject subject, Config config, std::filesystem::path folder);

  void start(int instance, ExitCallback on_exit) override;
  void stop(int instance) override;

 private:
  Exit run_subject(int instance, const std::stop_token& stop);

  Subject subject_;
  Config config_;
  std::map<int, std::stop_source> stops_;  ///< By instance.
};

}  // namespace tarry::sim
