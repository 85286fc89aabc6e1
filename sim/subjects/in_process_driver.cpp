#include "sim/subjects/in_process_driver.hpp"

#include <utility>

#include "sim/base/scenario_refused.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

InProcessDriver::InProcessDriver(Subject subject, Config config, std::filesystem::path folder)
    : SimulatedDriver{std::move(folder)}, subject_{std::move(subject)}, config_{std::move(config)} {}

void InProcessDriver::start(int instance, ExitCallback on_exit) {
  stops_[instance] = {};
  Simulation::current().scheduler().spawn(
      add_process(instance), "main", [this, instance, notify = std::move(on_exit)] {
        const Exit exit = run_subject(instance, stops_.at(instance).get_token());
        // As when `main` returns, the other threads end and the sockets close. This fiber runs on to its end.
        kill(instance);
        notify(exit);
      });
}

void InProcessDriver::stop(int instance) {
  // The request is made from inside the process, like a signal, so a frozen process gets it only on resuming.
  Simulation::current().scheduler().spawn(process(instance), "signal",
                                          [&stop = stops_.at(instance)] { stop.request_stop(); });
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
