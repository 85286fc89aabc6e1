#include "sim/subjects/nodes.hpp"

#include <algorithm>
#include <utility>

namespace tarry::sim {

Nodes::Nodes(NodeDriver& driver, ChangeCallback on_change)
    : driver_{&driver}, on_change_{std::move(on_change)} {}

int Nodes::add() {
  const int number = static_cast<int>(instances_.size()) + 1;
  start(instances_.emplace_back(Instance{number}));
  return number;
}

bool Nodes::kill(int number) {
  Instance& instance = at(number);
  ++instance.reasons_to_be_down;
  if (!instance.running) return false;
  driver_->kill(number);
  instance.running = false;
  on_change_(number, State::killed, {});
  return true;
}

bool Nodes::stop(int number) {
  Instance& instance = at(number);
  ++instance.reasons_to_be_down;
  if (!instance.running || instance.asked_to_stop) return false;
  driver_->stop(number);
  instance.asked_to_stop = true;
  return true;
}

void Nodes::allow_restart(int number) {
  Instance& instance = at(number);
  if (--instance.reasons_to_be_down == 0 && !instance.running) start(instance);
}

void Nodes::restart_after_failure(int number) {
  if (Instance& instance = at(number); instance.reasons_to_be_down == 0 && !instance.running) start(instance);
}

void Nodes::stop_all() {
  for (const Instance& instance : instances_) stop(instance.number);
}

bool Nodes::any_stopping() const { return std::ranges::any_of(instances_, &Instance::is_stopping); }

void Nodes::report_stuck() {
  for (const Instance& instance : instances_) {
    if (instance.is_stopping()) {
      on_change_(instance.number, State::failed, "had still not stopped, long after it was asked to");
    }
  }
}

void Nodes::start(Instance& instance) {
  driver_->start(instance.number,
                 [this, &instance](const NodeDriver::Exit& exit) { on_exit(instance, exit); });
  instance.running = true;
  instance.asked_to_stop = false;
  instance.is_failure_forced = nullptr;
  on_change_(instance.number, State::started, {});
}

void Nodes::on_exit(Instance& instance, const NodeDriver::Exit& exit) {
  instance.running = false;
  // The instance may have been restored while it was shutting down.
  bool must_restart = instance.asked_to_stop;
  if (exit.is_clean && instance.asked_to_stop) {
    on_change_(instance.number, State::stopped, exit.is_by_signal ? "ended by SIGTERM" : "");
  } else if (instance.is_failure_forced && instance.is_failure_forced()) {
    on_change_(instance.number, State::killed, exit.failure_text);
    must_restart = true;
  } else {
    on_change_(instance.number, State::failed, exit.failure_text);
    if (driver_->keeps_failed_instances_down()) ++instance.reasons_to_be_down;
  }
  if (must_restart && instance.reasons_to_be_down == 0) start(instance);
}

}  // namespace tarry::sim
