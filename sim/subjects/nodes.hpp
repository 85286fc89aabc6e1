#pragma once

#include <deque>
#include <stop_token>

#include "props/history/history.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/subjects/subjects.hpp"

namespace tarry::sim {

/// The subject's instances, numbered from 1. Each has a host, and on it a new process every time it starts.
class Nodes {
 public:
  Nodes(Subject subject, Config config, props::History& history);

  /// Starts one more, and returns its number.
  int add();

  /// Both keep the instance down until a `restore` for each call, and return false if it was not running.
  bool crash(int number);
  bool stop(int number);
  /// If it is still stopping, it starts again once it has.
  void restore(int number);

  [[nodiscard]] Host& host(int number) { return *at(number).host; }
  /// Null while it is down.
  [[nodiscard]] Process* process(int number) { return at(number).process; }

  [[nodiscard]] bool any_stopping() const;
  /// At the end of the run: records each instance that was asked to stop and has not.
  void report_stuck();

 private:
  struct Instance {
    Host* host;
    Process* process = nullptr;
    std::stop_source stop{};
    bool asked_to_stop = false;
    int reasons_to_be_down = 0;

    [[nodiscard]] bool stopping() const { return process != nullptr && asked_to_stop; }
  };

  Instance& at(int number) { return instances_.at(static_cast<std::size_t>(number) - 1); }
  void start(Instance& instance);
  void run(Instance& instance);
  void end(Instance& instance, props::InstanceChanged::State to, std::string detail = {});
  void record(const Instance& instance, props::InstanceChanged::State to, std::string detail = {});

  Subject subject_;
  Config config_;
  props::History* history_;
  std::deque<Instance> instances_;
};

}  // namespace tarry::sim
