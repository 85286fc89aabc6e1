#pragma once

#include <deque>
#include <map>
#include <string>

#include "sim/runtime/traced/tracer.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/subjects/simulated_driver.hpp"

namespace tarry::sim {

/// Runs an outside program as each instance, traced and in virtual time. Its output goes to the run's log.
class ProgramDriver final : public SimulatedDriver {
 public:
  /// What a program is told about the run, and what it can connect to.
  struct Surroundings {
    std::string bootstrap_servers;
    std::string target;
    std::set<Port> ports;
  };

  ProgramDriver(Command command, Properties variables, Surroundings surroundings,
                std::filesystem::path folder);

  /// Throws ScenarioRefused if the program cannot be run, and HarnessError if it cannot be traced.
  void start(int instance, ExitCallback on_exit) override;
  void stop(int instance) override;
  void kill(int instance) override;

  [[nodiscard]] const traced::NetworkAttempts& network_attempts() const { return tracer_.attempts; }
  /// The end of what the instance has printed since it last started, as a sentence for a report.
  [[nodiscard]] std::string last_output(int instance) const;

 private:
  [[nodiscard]] traced::ProgramOptions options_for(int instance) const;

  Command command_;
  Properties variables_;
  Surroundings surroundings_;
  std::map<int, std::deque<std::string>> last_lines_;  ///< By instance, here and below.
  std::map<int, traced::Program*> programs_;
  traced::Tracer tracer_;  ///< It comes last, because programs print their last lines as it ends them.
};

}  // namespace tarry::sim
