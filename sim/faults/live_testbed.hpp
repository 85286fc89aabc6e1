#pragma once

#include <future>
#include <list>
#include <vector>

#include "sim/base/memory_file.hpp"
#include "sim/faults/run_environment.hpp"
#include "sim/faults/testbed.hpp"
#include "sim/recorder/group_watcher.hpp"
#include "sim/recorder/history_writer.hpp"
#include "sim/recorder/target_reader.hpp"
#include "sim/subjects/live_driver.hpp"

namespace tarry::sim {

/// Everything that a live run sets up around a real Kafka cluster: `tarry` processes, readers of the targets,
/// and workloads. The constructor starts them all, and the run's clock. The topics must exist already.
///
/// Requests to the cluster run on background threads, so that they do not delay the next fault. Call `poll`
/// often to collect their results. Use the testbed from one thread. The destructor waits for the background
/// threads, so a stopped broker is started again even if the run fails.
class LiveTestbed final : public Testbed {
 public:
  /// The scenario must outlive the testbed. `broker_command` is the program that stops and starts a broker.
  /// The output of that program and of the instances goes to the file descriptor `log`.
  LiveTestbed(const Scenario& scenario, Seed seed, std::string broker_command, int log);

  [[nodiscard]] const Scenario& scenario() const override { return *scenario_; }
  [[nodiscard]] Instant start_of(const Fault& /*planned*/) const override { return now(); }
  [[nodiscard]] Instant now() const override { return history_.now(); }
  Nodes& nodes() override { return nodes_; }
  std::size_t add_event(props::Event event) override;
  props::Event& event(std::size_t index) override { return added_events_.at(index); }
  void grow_topic(const std::string& topic, std::int32_t partitions) override;
  void force_rebalance(std::function<void()> on_effect) override;
  BrokerOutage restart_broker(BrokerRestart restart) override;

  /// Notices finished requests and ended instances, without waiting. Rethrows the failure of a request.
  void poll();
  [[nodiscard]] bool has_pending_requests() const { return !requests_.empty(); }
  /// Whether every record of every workload has been acknowledged. Rethrows the failure of a workload.
  bool workloads_are_done();
  /// One reader for each route.
  std::list<TargetReader>& target_readers() { return target_readers_; }
  /// Stops the readers, and returns the run's history.
  props::History finish();

 private:
  struct Request {
    std::future<Instant> end_time;
    std::function<void(Instant)> on_end;
  };

  /// Runs `work` on a thread of its own. A later `poll` calls `on_end` with the time at which it ended.
  void start_request(std::function<void()> work, std::function<void(Instant)> on_end = {});
  void run_broker_command(const char* verb, int broker) const;

  const Scenario* scenario_;
  std::string broker_command_;
  int log_;
  HistoryWriter history_;
  RunEnvironment environment_;
  std::vector<props::Event> added_events_;  ///< They can still change, so `finish` adds them to the history.
  std::list<std::future<void>> workloads_;
  MemoryFile config_file_;
  LiveDriver driver_;
  Nodes nodes_;
  std::list<Request> requests_;
  std::list<TargetReader> target_readers_;
  std::list<GroupWatcher> group_watchers_;
};

}  // namespace tarry::sim
