#include "sim/subjects/live_driver.hpp"

#include <csignal>
#include <optional>
#include <utility>

namespace tarry::sim {

LiveDriver::LiveDriver(Command command, int log) : command_{std::move(command)}, log_{log} {}

void LiveDriver::start(int instance, ExitCallback on_exit) {
  nodes_[instance] = {std::make_unique<ChildProcess>(command_(instance), log_), std::move(on_exit)};
}

void LiveDriver::stop(int instance) { signal_if_running(instance, SIGTERM); }

// The destructor of ChildProcess sends SIGKILL, and waits for the process.
void LiveDriver::kill(int instance) { nodes_.at(instance) = {}; }

std::function<void()> LiveDriver::freeze(int instance) {
  signal_if_running(instance, SIGSTOP);
  return [this, instance] { signal_if_running(instance, SIGCONT); };
}

void LiveDriver::poll() {
  for (auto& [instance, node] : nodes_) {
    const std::optional<int> code = node.process ? node.process->outcome() : std::nullopt;
    if (!code) continue;
    // The node is emptied first, because the callback may start the instance again.
    const Node ended = std::exchange(node, {});
    ended.on_exit(
        {.is_clean = *code == 0, .failure_text = "ended with the exit code " + std::to_string(*code)});
  }
}

void LiveDriver::signal_if_running(int instance, int signal) const {
  if (const auto& process = nodes_.at(instance).process) process->signal(signal);
}

}  // namespace tarry::sim
