#include "sim/subjects/simulated_driver.hpp"

#include <utility>

#include "sim/runtime/simulation.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {

Process& SimulatedDriver::add_process(int instance) {
  Simulation& simulation = Simulation::current();
  Node& node = nodes_[instance];
  if (node.host == nullptr) {
    node.host = &simulation.add_host("instance " + std::to_string(instance), instance);
    node.host->folder = folder_ / std::to_string(instance);
  }
  node.process = &simulation.add_process(*node.host);
  return *node.process;
}

void SimulatedDriver::kill(int instance) {
  Simulation::current().kill(*std::exchange(nodes_.at(instance).process, nullptr));
}

std::function<void()> SimulatedDriver::freeze(int instance) {
  Process* process = nodes_.at(instance).process;
  if (process == nullptr) return {};
  FiberScheduler::freeze(*process);
  return [process] { Simulation::current().scheduler().thaw(*process); };
}

std::filesystem::path data_folder() {
  std::filesystem::path folder = std::filesystem::path{this_process().host->folder} / "data";
  std::filesystem::create_directories(folder);
  return folder;
}

}  // namespace tarry::sim
