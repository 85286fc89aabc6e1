#include "sim/live/fleet.hpp"

#include <csignal>
#include <filesystem>
#include <utility>

#include "sim/runtime/harness_error.hpp"
#include "sim/scenario/print.hpp"

namespace tarry::sim {
namespace {

using To = props::InstanceChanged::To;

std::string engine_program() {
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("tarry");
  if (!std::filesystem::exists(program)) throw HarnessError{"a live run needs " + program.string()};
  return program;
}

}  // namespace

Fleet::Fleet(const Config& config, int log, Chronicle& chronicle)
    : config_{to_toml(config)}, log_{log}, chronicle_{&chronicle} {}

int Fleet::add() {
  instances_.push_back({static_cast<int>(instances_.size()) + 1});
  tend();
  return instances_.back().number;
}

bool Fleet::crash(int number) {
  Instance& instance = at(number);
  ++instance.reasons_to_be_down;
  if (!std::exchange(instance.process, nullptr)) return false;
  record(instance, To::killed);
  return true;
}

bool Fleet::stop(int number) {
  Instance& instance = at(number);
  ++instance.reasons_to_be_down;
  return !std::exchange(instance.asked_to_stop, true) && signal(number, SIGTERM);
}

bool Fleet::signal(int number, int signal) {
  const Instance& instance = at(number);
  if (instance.process) instance.process->signal(signal);
  return instance.process != nullptr;
}

void Fleet::tend() {
  for (Instance& instance : instances_) {
    if (const std::optional<int> code = instance.process ? instance.process->outcome() : std::nullopt) {
      instance.process.reset();
      if (instance.asked_to_stop && *code == 0) {
        record(instance, To::stopped);
      } else {
        record(instance, To::failed, "ended with the exit code " + std::to_string(*code));
        ++instance.reasons_to_be_down;
      }
    }
    if (instance.process || instance.reasons_to_be_down > 0) continue;
    instance.process =
        std::make_unique<Child>(std::vector<std::string>{engine_program(), "run", config_.path()}, log_);
    instance.asked_to_stop = false;
    record(instance, To::started);
  }
}

void Fleet::stop_all() {
  for (const Instance& instance : instances_) stop(instance.number);
}

bool Fleet::any_running() const {
  return std::ranges::any_of(instances_,
                             [](const Instance& instance) { return instance.process != nullptr; });
}

void Fleet::report_stuck() {
  for (const Instance& instance : instances_) {
    if (instance.process) record(instance, To::failed, "had still not stopped, long after it was asked to");
  }
}

void Fleet::record(const Instance& instance, To to, std::string detail) {
  chronicle_->write(props::InstanceChanged{chronicle_->now(), instance.number, to, std::move(detail)});
}

}  // namespace tarry::sim
