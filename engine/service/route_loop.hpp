#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "engine/core/route/route_state_machine.hpp"
#include "engine/kafka/consumer/source.hpp"
#include "engine/kafka/producer/transactional_sink.hpp"
#include "engine/os/wake_event.hpp"
#include "engine/service/route_metrics.hpp"
#include "engine/sinks/sink.hpp"
#include "tarry/engine.hpp"

namespace tarry::service {

class ScheduleWorkers;

/// The thread loop of one route. It passes events from the source, the sinks and the workers to the route
/// state machine, and carries out the actions that come back. It makes no decisions of its own.
class RouteLoop {
 public:
  /// `handler` is used only if the route's target is a handler. `metrics` and `known_topics` must outlive the
  /// loop. Throws ConfigError.
  RouteLoop(const Route& route, const Handler& handler, const Config& config, RouteMetrics& metrics,
            kafka::KnownTopics& known_topics);
  RouteLoop(const RouteLoop&) = delete;
  RouteLoop& operator=(const RouteLoop&) = delete;
  ~RouteLoop();

  enum class Ending : std::uint8_t { stopped, needs_new_consumer };

  /// Runs until `stop` is called or the consumer is of no more use. It returns once the partitions have been
  /// unassigned, and the consumer has left its group.
  Ending run();
  /// May be called from any thread.
  void stop();
  /// See `kafka::Source`. Call these only while the loop is not running.
  [[nodiscard]] SteadyTime join_may_arrive_until() const { return source_.join_may_arrive_until(); }
  void inherit_unanswered_joins(SteadyTime until) { source_.inherit_unanswered_joins(until); }

 private:
  enum class Phase : std::uint8_t { forwarding, revoking_all, leaving_group };

  /// Returns false if the source had no event, so that the loop can sleep.
  bool step();
  void take_results();
  void replace_producers_of(const std::string& topic);
  void update_metrics();
  bool take_source_events();
  void log_source_event(const core::Event& event);
  void perform_actions();
  [[nodiscard]] Duration time_to_sleep() const;

  void perform(core::Send& send);
  void perform(core::CancelSends cancel_sends);
  void perform(core::Commit& commit);
  void perform(core::Pause pause) { source_.pause(pause.partition); }
  void perform(core::Resume resume) { source_.resume(resume.partition); }
  void perform(core::Seek seek) { source_.seek(seek.partition, seek.offset); }
  void perform(core::Unassign unassign);
  void perform(core::DescribeSource request) { source_.describe(request); }
  void perform(core::BackgroundRequest& request);
  void perform(const core::MisplacedRecord& misplaced) { metrics_->on_misplaced(misplaced); }
  void perform(const core::ScheduleEvent& event) { metrics_->on_schedule_event(event); }
  void perform(core::ReadCommands request) { source_.read_commands(request); }
  void perform(const core::CommandEvent& event) { metrics_->on_command_event(event); }

  Route route_;
  RouteMetrics* metrics_;
  os::WakeEvent wake_event_;
  std::atomic<bool> stop_requested_ = false;
  core::RouteStateMachine state_machine_;
  std::unique_ptr<ScheduleWorkers> schedule_workers_;  ///< Null on a fixed-delay route.
  /// Records go to the first sink and dead letters to the last. One sink can be both.
  std::vector<std::unique_ptr<sinks::Sink>> sinks_;
  /// Writes to the store of an at-least-once schedule route. Null on other routes.
  std::unique_ptr<kafka::TransactionalSink> store_writer_;
  /// Commits go through this: `store_writer_`, or the sink of an exactly-once route. If it is null, they go
  /// through the consumer.
  kafka::TransactionalSink* transactions_;
  kafka::Source source_;

  Now now_{};
  Phase phase_ = Phase::forwarding;
  SteadyTime leave_by_{};
  bool is_member_ = false;

  // What the state machine was last told.
  std::uint64_t join_count_ = 0;
  bool rebalancing_ = false;
  std::int32_t target_partitions_ = 0;
};

}  // namespace tarry::service
