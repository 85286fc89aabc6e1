#include "sim/run/live_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <random>
#include <thread>

#include "sim/base/harness_error.hpp"
#include "sim/base/memory_file.hpp"
#include "sim/client/queries.hpp"
#include "sim/faults/fault_schedule.hpp"
#include "sim/faults/live_testbed.hpp"
#include "sim/run/analyze.hpp"
#include "sim/run/run_log.hpp"
#include "sim/run/temporary_topics.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// A run waits at least this long for anything before it gives up.
constexpr Duration min_timeout = 1min;
constexpr Duration poll_interval = 10ms;
constexpr Duration commit_query_interval = 500ms;

/// The main loop of a live run. It injects the faults, waits for the records, and shuts the instances down.
class LiveRun {
 public:
  LiveRun(const Scenario& scenario, Seed seed, const LiveOptions& options, int log)
      : testbed_{scenario, seed, options.broker_command, log},
        faults_{testbed_},
        timeout_{scenario.expect.late + std::max(wait_after_faults(scenario), min_timeout)} {}

  void execute(RunOutput& output) {
    await_all_committed();
    Nodes& nodes = testbed_.nodes();
    nodes.stop_all();
    wait_until([&] { return !nodes.any_stopping(); }, testbed_.now() + timeout_);
    nodes.report_stuck();
    if (!wait_until([this] { return ask_all_readers(&TargetReader::has_caught_up); },
                    testbed_.now() + timeout_)) {
      throw HarnessError{"the targets could not be read to their ends"};
    }
    output.history = testbed_.finish();
    output.length = testbed_.now();
    output.ineffective_faults = faults_.ineffective_faults();
  }

 private:
  /// Waits until the faults and workloads are over and every route has committed all of its source. Gives up
  /// when nothing has been delivered for `timeout_` after the last record could have become due.
  void await_all_committed() {
    const Scenario& scenario = testbed_.scenario();
    const Duration longest_delay = std::ranges::max(scenario.config.routes, {}, &Route::delay).delay;
    const Instant last_due = std::ranges::max(scenario.workloads, {}, &Workload::last_due).last_due();
    Instant idle_since{};
    for (bool done = false; !done && testbed_.now() < idle_since + timeout_;) {
      const bool input_is_over =
          faults_are_done() && testbed_.workloads_are_done() && testbed_.now() > last_due;
      if (!input_is_over) idle_since = testbed_.now() + longest_delay;
      // The query can take seconds. It runs on another thread, so that the faults stay on time meanwhile.
      auto all_committed = std::async(std::launch::async, [this] {
        std::this_thread::sleep_for(commit_query_interval);
        return ask_all_readers(&TargetReader::poll_commits);
      });
      wait_until([&] { return all_committed.wait_for(0s) == std::future_status::ready; }, never);
      done = all_committed.get() && input_is_over;
      for (const TargetReader& reader : testbed_.target_readers()) {
        idle_since = std::max(idle_since, reader.last_arrival());
      }
    }
  }

  [[nodiscard]] bool faults_are_done() const {
    return faults_.next_step_time() == never && !testbed_.has_pending_requests();
  }

  /// Keeps injecting faults and watching the instances while it waits. Returns false at the deadline.
  bool wait_until(const std::function<bool()>& condition, Instant deadline) {
    for (; !condition(); std::this_thread::sleep_for(poll_interval)) {
      if (testbed_.now() > deadline) return false;
      while (faults_.next_step_time() <= testbed_.now()) faults_.step();
      testbed_.poll();
    }
    return true;
  }

  /// Whether every reader answers yes. One "no" does not skip the others, because asking also records
  /// commits.
  bool ask_all_readers(bool (TargetReader::*question)()) {
    std::list<TargetReader>& readers = testbed_.target_readers();
    try {
      return std::ranges::count_if(readers, question) == std::ssize(readers);
    } catch (const client::QueryError&) {
      return false;
    }
  }

  LiveTestbed testbed_;
  FaultSchedule faults_;
  Duration timeout_;
};

}  // namespace

Result run_live(const RunRequest& request, const LiveOptions& options) {
  RunOutput output{.started = std::chrono::steady_clock::now(), .live = true};
  log_errors_to_stderr();
  Scenario scenario =
      with_name_prefix(*request.scenario, fmt::format("tarry-sim-{:08x}-", std::random_device{}()));
  scenario.config.kafka.erase(
      "metadata.broker.list");  // It is librdkafka's other name for the next property.
  scenario.config.kafka["bootstrap.servers"] = options.brokers;
  const MemoryFile log;
  try {
    TemporaryTopics topics{scenario};
    topics.create();
    LiveRun{scenario, request.seed, options, log.descriptor()}.execute(output);
  } catch (const std::runtime_error& error) {
    output.set_error(error);
  }
  output.log = log.text();
  RunRequest prefixed = request;
  prefixed.scenario = &scenario;
  return analyze(prefixed, output);
}

}  // namespace tarry::sim
