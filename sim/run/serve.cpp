#include "sim/run/serve.hpp"

#include <fmt/core.h>

#include <optional>
#include <system_error>

#include "sim/faults/fault_schedule.hpp"
#include "sim/faults/simulated_testbed.hpp"
#include "sim/run/run_log.hpp"
#include "sim/runtime/loopback_bridge.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

void check_can_be_served(const Fault& fault) {
  if (fault.instance == 0 && fault.kind != "join" && fault.of != NodeKind::instances) return;
  throw ConfigError{
      fmt::format("the {} at {} cannot be served: it acts on an instance, and `serve` runs none", fault.kind,
                  duration_to_text(fault.at))};
}

LoopbackBridge listen_on_loopback(Port first_port, int brokers) {
  try {
    if (static_cast<int>(first_port) + brokers - 1 > UINT16_MAX)
      throw ConfigError{
          fmt::format("{} brokers need as many ports, and there are none above {}", brokers, UINT16_MAX)};
    return {first_port, brokers};
  } catch (const std::system_error& error) {
    throw ConfigError{error.what()};
  }
}

}  // namespace

void serve(Scenario scenario, Port first_port, const std::function<void(const std::string&)>& on_listening) {
  std::ranges::for_each(scenario.faults, check_can_be_served);
  scenario.instances = 0;
  scenario.workloads.clear();
  LoopbackBridge bridge = listen_on_loopback(first_port, scenario.brokers);
  const auto wall_at_start =
      std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch());
  echo_log();

  props::History history;
  Simulation simulation{scenario.seed};
  // To the faults, all the clients together are one instance.
  bridge.attach(simulation, simulation.add_process(simulation.add_host("a client", /*instance=*/1)));
  std::optional<SimulatedTestbed> testbed;
  std::optional<FaultSchedule> faults;
  simulation.run([&] {
    on_listening(
        testbed.emplace(scenario, history, "", SimulatedTestbed::Serving{bridge.ports(), wall_at_start})
            .cluster()
            .bootstrap_servers());
    for (FaultSchedule& schedule = faults.emplace(*testbed);; schedule.step())
      simulation.scheduler().sleep_until(schedule.next_step_time());
  });
}

}  // namespace tarry::sim
