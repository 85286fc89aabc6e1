#include "sim/subjects/live_nodes.hpp"

#include <csignal>
#include <filesystem>
#include <utility>

#include "sim/base/harness_error.hpp"
#include "sim/scenario/print.hpp"

namespace tarry::sim {
namespace {

using State = props::InstanceChanged::State;

std::string engine_program() {
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("tarry");
  if (!std::filesystem::exists(program)) throw HarnessError{"a live run needs " + program.string()};
  return program;
}

}  // namespace

LiveNodes::LiveNodes(const Config& config, int log, HistoryWriter& history_writer)
    : config_{to_toml(config)}, log_{log}, history_writer_{&history_writer} {}

int LiveNodes::add() {
  instances_.push_back({static_cast<int>(instances_.size()) + 1});
  tend();
  return instances_.back().number;
}

bool LiveNodes::crash(int number) {
  Instance& instance = at(number);
  ++instance.reasons_to_be_down;
  if (!std::exchange(instance.process, nullptr)) return false;
  record(instance, State::killed);
  return true;
}

bool LiveNodes::stop(int number) {
  Instance& instance = at(number);
  ++instance.reasons_to_be_down;
  return !std::exchange(instance.asked_to_stop, true) && signal(number, SIGTERM);
}

bool LiveNodes::signal(int number, int signal) {
  const Instance& instance = at(number);
  if (instance.process) instance.process->signal(signal);
  return instance.process != nullptr;
}

void LiveNodes::tend() {
  for (Instance& instance : instances_) {
    if (const std::optional<int> code = instance.process ? instance.process->outcome() : std::nullopt) {
      instance.process.reset();
      if (instance.asked_to_stop && *code == 0) {
        record(instance, State::stopped);
      } else {
        record(instance, State::failed, "ended with the exit code " + std::to_string(*code));
        ++instance.reasons_to_be_down;
      }
    }
    if (instance.process || instance.reasons_to_be_down > 0) continue;
    instance.process = std::make_unique<ChildProcess>(
        std::vector<std::string>{engine_program(), "run", config_.path()}, log_);
    instance.asked_to_stop = false;
    record(instance, State::started);
  }
}

void LiveNodes::stop_all() {
  for (const Instance& instance : instances_) stop(instance.number);
}

bool LiveNodes::any_running() const {
  return std::ranges::any_of(instances_,
                             [](const Instance& instance) { return instance.process != nullptr; });
}

void LiveNodes::report_stuck() {
  for (const Instance& instance : instances_) {
    if (instance.process)
      record(instance, State::failed, "had still not stopped, long after it was asked to");
  }
}

void LiveNodes::record(const Instance& instance, State to, std::string detail) {
  history_writer_->write(
      props::InstanceChanged{history_writer_->now(), instance.number, to, std::move(detail)});
}

}  // namespace tarry::sim
