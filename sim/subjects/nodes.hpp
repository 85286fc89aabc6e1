#pragma once

#include <deque>
#include <functional>
#include <string>

#include "props/history/history.hpp"
#include "sim/subjects/node_driver.hpp"

namespace tarry::sim {

/// The subject's instances in one run, simulated or live. Jepsen calls them nodes; they are not brokers. They
/// are numbered from 1.
///
/// This class tracks which instances should be running, and reports each start and each end for the history.
/// A NodeDriver does the work on the processes. Not thread-safe.
class Nodes {
 public:
  using State = props::InstanceChanged::State;
  /// Writes an instance's change of state into the history. `detail` says how an instance failed.
  using ChangeCallback = std::function<void(int instance, State state, std::string detail)>;

  /// The driver must outlive this object.
  Nodes(NodeDriver& driver, ChangeCallback on_change);
  Nodes(const Nodes&) = delete;
  Nodes& operator=(const Nodes&) = delete;

  /// Starts one more instance, and returns its number.
  int add();

  /// Kills the instance, and keeps it down until a matching `allow_restart`. Returns false if it was not
  /// running.
  bool kill(int number);
  /// Asks the instance to shut down, and keeps it down until a matching `allow_restart`. Returns false if it
  /// was not running, or was shutting down already.
  bool stop(int number);
  /// Undoes one `kill` or `stop`, whatever that call returned. When all are undone, the instance starts
  /// again. If it is still shutting down, it finishes that first.
  void allow_restart(int number);
  /// Starts an instance that has failed, unless it runs again already or a fault keeps it down.
  void restart_after_failure(int number);
  /// If the instance's present process fails, and `is_forced` then holds, the failure is not its own. It
  /// counts as killed, and starts again.
  void excuse_failure_if(int number, std::function<bool()> is_forced) {
    at(number).is_failure_forced = std::move(is_forced);
  }
  /// Suspends the instance, and returns the function that lets it go on.
  std::function<void()> freeze(int number) { return driver_->freeze(number); }
  void stop_all();

  /// An instance that is frozen or shutting down counts as running.
  [[nodiscard]] bool is_running(int number) const { return instances_.at(index_of(number)).running; }
  /// Whether some instance was asked to shut down and has not yet done so.
  [[nodiscard]] bool any_stopping() const;
  /// For the end of the run: reports each instance that is still shutting down as failed.
  void report_stuck();

 private:
  struct Instance {
    int number;
    bool running = false;
    bool asked_to_stop = false;
    int reasons_to_be_down = 0;
    std::function<bool()> is_failure_forced{};

    [[nodiscard]] bool is_stopping() const { return running && asked_to_stop; }
  };

  static std::size_t index_of(int number) { return static_cast<std::size_t>(number) - 1; }
  Instance& at(int number) { return instances_.at(index_of(number)); }
  void start(Instance& instance);
  void on_exit(Instance& instance, const NodeDriver::Exit& exit);

  NodeDriver* driver_;
  ChangeCallback on_change_;
  std::deque<Instance> instances_;
};

}  // namespace tarry::sim
