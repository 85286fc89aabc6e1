#include "sim/subjects/in_process_driver.hpp"

#include <utility>

#include "sim/base/scenario_refused.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

InProcessDriver::InProcessDriver(Subject subject, Config config)
    : subject_{std::move(subject)}, config_{std::move(config)} {}

void InProcessDriver::start(int instance, ExitCallback on_exit) {
  Simulation& simulation = Simulation::current();
  Node& node = nodes_[instance];
  if (node.host == nullptr)
    node.host = &simulation.add_host("instance " + std::to_string(instance), instance);
  node.process = &simulation.add_process(*node.host);
  node.stop = {};
  simulation.scheduler().spawn(*node.process, "main", [this, &node, instance, notify = std::move(on_exit)] {
    const Exit exit = run_subject(instance, node.stop.get_token());
    // As when `main` returns, the other threads end and the sockets close. This fiber runs on to its end.
    kill(instance);
    notify(exit);
  });
}

void InProcessDriver::stop(int instance) {
  Node& node = nodes_.at(instance);
  // The request is made from inside the process, like a signal, so a frozen process gets it only on resuming.
  Simulation::current().scheduler().spawn(*node.process, "signal", [&node] { node.stop.request_stop(); });
}

void InProcessDriver::kill(int instance) {
  Simulation::current().kill(*std::exchange(nodes_.at(instance).process, nullptr));
}

std::function<void()> InProcessDriver::freeze(int instance) {
  Process* process = nodes_.at(instance).process;
  if (process == nullptr) return {};
  FiberScheduler::freeze(*process);
  return [process] { Simulation::current().scheduler().thaw(*process); };
}

NodeDriver::Exit InProcessDriver::run_subject(int instance, const std::stop_token& stop) {
  Config config = config_;
  config.kafka = properties_of_instance(config_.kafka, instance);
  try {
    subject_(config, stop);
    return {.is_clean = true, .failure_text = "stopped without being asked to"};
  } catch (const ConfigError& error) {
    throw ScenarioRefused{error.what()};
  } catch (const HarnessError&) {
    throw;
  } catch (const std::exception& error) {
    return {.is_clean = false, .failure_text = std::string{"stopped on an error: "} + error.what()};
  }
}

}  // namespace tarry::sim
