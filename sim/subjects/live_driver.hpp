#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/base/child_process.hpp"
#include "sim/subjects/node_driver.hpp"

namespace tarry::sim {

/// The driver for live runs. Each instance is a real child process, which is controlled with signals.
///
/// Use the driver from one thread, because a child is killed when the thread that started it ends. The
/// destructor kills the children that remain.
class LiveDriver final : public NodeDriver {
 public:
  /// The program and the arguments for an instance.
  using Command = std::function<std::vector<std::string>(int instance)>;

  /// Every instance runs `command`, and writes its output to the file descriptor `log`.
  LiveDriver(Command command, int log);

  /// Throws HarnessError.
  void start(int instance, ExitCallback on_exit) override;
  void stop(int instance) override;
  void kill(int instance) override;
  /// The returned function sends SIGCONT to whichever process the instance has by then.
  std::function<void()> freeze(int instance) override;
  [[nodiscard]] bool keeps_failed_instances_down() const override { return true; }

  /// Reports the processes that have ended. Call it often; it does not wait. A process that a signal ended,
  /// as after a failed assertion, has an unclean exit.
  void poll();

 private:
  struct Node {
    std::unique_ptr<ChildProcess> process{};  ///< Null while the instance is down.
    ExitCallback on_exit{};
  };

  void signal_if_running(int instance, int signal) const;

  Command command_;
  int log_;
  std::map<int, Node> nodes_;
};

}  // namespace tarry::sim
