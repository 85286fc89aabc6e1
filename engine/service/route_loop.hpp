#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "engine/core/forwarder.hpp"
#include "engine/kafka/source.hpp"
#include "engine/kafka/transactional_sink.hpp"
#include "engine/os/alarm.hpp"
#include "engine/service/journal.hpp"
#include "engine/sinks/sink.hpp"
#include "tarry/engine.hpp"

namespace tarry::service {

class Clerks;

/// Joins one route's source, core and sinks to each other and to the clock. It decides nothing itself.
class RouteLoop {
 public:
  /// `handler` is the route's target, if it has one. The journal must outlive it. Throws ConfigError.
  RouteLoop(const Route& route, const Handler& handler, const Properties& properties,
            std::size_t max_buffered, Journal& journal);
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
  void on(core::CommitOutcome outcome) { conductor_->commit_finished(outcome, now_); }
  void on(core::Census& census) { forwarder_->surveyed(std::move(census), now_); }

  void perform(core::Send& send);
  void perform(core::Recall recall);
  void perform(core::Commit& commit);
  void perform(core::Pause pause) { source_.pause(pause.partition); }
  void perform(core::Resume resume) { source_.resume(resume.partition); }
  void perform(core::Release release);
  void perform(core::Survey survey) { source_.survey(survey); }
  void perform(const core::Misplaced& misplaced) { journal_->note(misplaced); }
  void perform(core::Errand& errand);
  void perform(const core::Notice& notice) { journal_->note(notice); }

  std::string name_;
  Journal* journal_;
  os::Alarm alarm_;
  std::atomic<bool> stop_requested_ = false;
  std::unique_ptr<core::Conductor> conductor_;
  core::Forwarder* forwarder_ = nullptr;  ///< The conductor of a route with no schedule.
  std::unique_ptr<Clerks> clerks_;        ///< For a route with one.
  /// Records go to the first, and dead letters to the last.
  std::vector<std::unique_ptr<sinks::Sink>> sinks_;
  std::unique_ptr<kafka::TransactionalSink> bookkeeper_;  ///< For the store of an at-least-once route.
  kafka::TransactionalSink*
      transactions_;  ///< What commits: that, the one sink of an exactly-once route, or null.
  kafka::Source source_;
  core::Now now_{};
  std::uint64_t joins_ = 0;

  bool member_ = false;
  Phase phase_ = Phase::forwarding;
  core::SteadyTime leave_by_{};
};

}  // namespace tarry::service
