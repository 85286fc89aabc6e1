#include "sim/subjects/nodes.hpp"

#include <algorithm>
#include <utility>

#include "sim/base/scenario_refused.hpp"

namespace tarry::sim {

using State = props::InstanceChanged::State;

Nodes::Nodes(Subject subject, Config config, props::History& history)
    : subject_{std::move(subject)}, config_{std::move(config)}, history_{&history} {}

int Nodes::add() {
  const int number = static_cast<int>(instances_.size()) + 1;
  Host& host = Simulation::current().add_host("instance " + std::to_string(number), number);
  start(instances_.emplace_back(Instance{&host}));
  return number;
}

bool Nodes::crash(int number) {
  Instance& instance = at(number);
  ++instance.reasons_to_be_down;
  if (instance.process == nullptr) return false;
  end(instance, State::killed);
  return true;
}

bool Nodes::stop(int number) {
  Instance& instance = at(number);
  ++instance.reasons_to_be_down;
  if (instance.process == nullptr || instance.stopping()) return false;
  // From within the process, as a signal would be handled: a frozen one does not hear it until it thaws.
  Simulation::current().scheduler().spawn(*instance.process, "signal",
                                          [&instance] { instance.stop.request_stop(); });
  instance.asked_to_stop = true;
  return true;
}

void Nodes::restore(int number) {
  Instance& instance = at(number);
  if (--instance.reasons_to_be_down == 0 && instance.process == nullptr) start(instance);
}

bool Nodes::any_stopping() const { return std::ranges::any_of(instances_, &Instance::stopping); }

void Nodes::report_stuck() {
  for (const Instance& instance : instances_) {
    if (instance.stopping()) {
      record(instance, State::failed, "had still not stopped, long after it was asked to");
    }
  }
}

void Nodes::start(Instance& instance) {
  Simulation& simulation = Simulation::current();
  instance.process = &simulation.add_process(*instance.host);
  instance.stop = {};
  instance.asked_to_stop = false;
  record(instance, State::started);
  simulation.scheduler().spawn(*instance.process, "main", [this, &instance] { run(instance); });
}

void Nodes::run(Instance& instance) {
  std::string failure;
  try {
    subject_(config_, instance.stop.get_token());
    if (!instance.asked_to_stop) failure = "stopped without being asked to";
  } catch (const ConfigError& error) {
    throw ScenarioRefused{error.what()};
  } catch (const HarnessError&) {
    throw;
  } catch (const std::exception& error) {
    failure = std::string{"stopped on an error: "} + error.what();
  }
  end(instance, failure.empty() ? State::stopped : State::failed, failure);
  if (instance.asked_to_stop && instance.reasons_to_be_down == 0) start(instance);
}

void Nodes::end(Instance& instance, State to, std::string detail) {
  Simulation::current().kill(*std::exchange(instance.process, nullptr));
  record(instance, to, std::move(detail));
}

void Nodes::record(const Instance& instance, State to, std::string detail) {
  history_->emplace_back(
      props::InstanceChanged{Simulation::current().now(), instance.host->instance, to, std::move(detail)});
}

}  // namespace tarry::sim
