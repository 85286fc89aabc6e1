#pragma once

#include <deque>
#include <memory>

#include "sim/base/child_process.hpp"
#include "sim/recorder/history_writer.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {

/// The instances of a live run, numbered from 1: processes of the `tarry` that is beside this program.
class LiveNodes {
 public:
  /// They write their logs to the descriptor.
  LiveNodes(const Config& config, int log, HistoryWriter& history_writer);

  int add();
  /// Both keep the instance down until a `restore` for each call, and return false if it was not running.
  bool crash(int number);
  bool stop(int number);
  void restore(int number) { --at(number).reasons_to_be_down; }
  bool signal(int number, int signal);

  /// Records the processes that have ended, and starts those that should be running.
  void tend();
  void stop_all();
  [[nodiscard]] bool any_running() const;
  void report_stuck();

 private:
  struct Instance {
    int number;
    std::unique_ptr<ChildProcess> process{};
    int reasons_to_be_down = 0;
    bool asked_to_stop = false;
  };

  Instance& at(int number) { return instances_.at(static_cast<std::size_t>(number) - 1); }
  void record(const Instance& instance, props::InstanceChanged::State to, std::string detail = {});

  MemoryFile config_;
  int log_;
  HistoryWriter* history_writer_;
  std::deque<Instance> instances_;
};

}  // namespace tarry::sim
