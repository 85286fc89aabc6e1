#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "engine/core/delay/fixed_delay_policy.hpp"
#include "engine/kafka/consumer/source.hpp"
#include "engine/kafka/producer/transactional_sink.hpp"
#include "engine/os/wake_event.hpp"
#include "engine/service/route_metrics.hpp"
#include "engine/sinks/sink.hpp"
#include "tarry/engine.hpp"

namespace tarry::service {

class ScheduleWorkers;

/// Joins one route's source, core and sinks to each other and to the clock. It decides nothing itself.
class RouteLoop {
 public:
  /// `handler` is the route's target, if it has one. The journal must outlive it. Throws ConfigError.
  RouteLoop(const Route& route, const Handler& handler, const Properties& properties,
            std::size_t max_buffered, RouteMetrics& metrics);
  RouteLoop(const RouteLoop&) = delete;
  RouteLoop& operator=(const RouteLoop&) = delete;
  ~RouteLoop();

  /// Returns once `stop` was called and the partitions are handed over.
  void run();
  /// From any thread.
  void stop();

 private:
  enum class Phase : std::uint8_t { forwarding, handing_over, leaving };

  bool step();
  void take_results();
  void act();
  [[nodiscard]] Duration time_to_sleep() const;

  void on(kafka::Source::Fetched& fetched);
  void on(kafka::Source::CaughtUp caught_up);
  void on(const kafka::Source::Assigned& assigned);
  void on(const kafka::Source::Revoked& revoked);
  void on(const kafka::Source::Lost& lost);
  void on(core::CommitOutcome outcome) { state_machine_->commit_finished(outcome, now_); }
  void on(core::SourceState& source_state) { forwarder_->surveyed(std::move(source_state), now_); }

  void perform(core::Send& send);
  void perform(core::CancelSends cancel_sends);
  void perform(core::Commit& commit);
  void perform(core::Pause pause) { source_.pause(pause.partition); }
  void perform(core::Resume resume) { source_.resume(resume.partition); }
  void perform(core::Unassign release);
  void perform(core::DescribeSource survey) { source_.survey(survey); }
  void perform(const core::MisplacedRecord& misplaced) { metrics_->note(misplaced); }
  void perform(core::BackgroundRequest& background_request);
  void perform(const core::ScheduleEvent& notice) { metrics_->note(notice); }

  std::string name_;
  RouteMetrics* metrics_;
  os::WakeEvent wake_event_;
  std::atomic<bool> stop_requested_ = false;
  std::unique_ptr<core::RouteStateMachine> state_machine_;
  core::FixedDelayPolicy* forwarder_ = nullptr;        ///< The conductor of a route with no schedule.
  std::unique_ptr<ScheduleWorkers> schedule_workers_;  ///< For a route with one.
  /// Records go to the first, and dead letters to the last.
  std::vector<std::unique_ptr<sinks::Sink>> sinks_;
  std::unique_ptr<kafka::TransactionalSink> store_writer_;  ///< For the store of an at-least-once route.
  kafka::TransactionalSink*
      transactions_;  ///< What commits: that, the one sink of an exactly-once route, or null.
  kafka::Source source_;
  Now now_{};
  std::uint64_t joins_ = 0;

  bool member_ = false;
  Phase phase_ = Phase::forwarding;
  SteadyTime leave_by_{};
};

}  // namespace tarry::service
