#pragma once

#include <functional>
#include <string>

namespace tarry::sim {

/// Starts, stops, kills and freezes the processes of the subject's instances, in the way of one kind of run.
///
/// A driver only carries out orders. Nodes decides when an instance should run, and records its changes.
/// An instance is named by its number, and has at most one process at a time. Not thread-safe.
class NodeDriver {
 public:
  /// How a process ended, unless it was killed.
  struct Exit {
    bool is_clean;  ///< The subject returned normally, or its program exited with code 0.
    /// Completes "instance 1 ...". It is reported unless the exit is clean and was asked for.
    std::string failure_text;
    bool is_by_signal = false;  ///< The request to stop ended it, perhaps before it could commit.
  };
  using ExitCallback = std::function<void(const Exit&)>;

  NodeDriver() = default;
  NodeDriver(const NodeDriver&) = delete;
  NodeDriver& operator=(const NodeDriver&) = delete;
  virtual ~NodeDriver() = default;

  /// Starts a process for an instance that has none. `on_exit` is called once that process has ended, unless
  /// `kill` ended it. The callback may start the instance again.
  virtual void start(int instance, ExitCallback on_exit) = 0;
  /// Asks a running instance to shut down, as SIGTERM does. Does not wait.
  virtual void stop(int instance) = 0;
  /// Ends a running instance at once, as SIGKILL does.
  virtual void kill(int instance) = 0;
  /// Suspends the instance's process if it has one, as SIGSTOP does. Returns the function that resumes it,
  /// which may be empty if there was no process.
  virtual std::function<void()> freeze(int instance) = 0;

  /// Whether an instance that has failed stays down for the rest of the run, even when a fault on it heals.
  [[nodiscard]] virtual bool keeps_failed_instances_down() const = 0;
};

}  // namespace tarry::sim
