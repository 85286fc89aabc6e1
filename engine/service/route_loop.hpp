#pragma once

#include <atomic>
#include <cstddef>
#include <optional>

#include "engine/core/forwarder.hpp"
#include "engine/kafka/sink.hpp"
#include "engine/kafka/source.hpp"
#include "engine/service/alarm.hpp"

namespace tarry::service {

/// Joins one route's source, core and sink to each other and to the clock. It decides nothing itself.
class RouteLoop {
 public:
  /// Throws ConfigError.
  RouteLoop(const Route& route, const Properties& properties, std::size_t max_buffered);

  /// Returns once `stop` was called and the partitions are handed over.
  void run();
  /// From any thread.
  void stop();

 private:
  enum class Phase : std::uint8_t { forwarding, handing_over, leaving };

  bool step();
  void act();
  [[nodiscard]] Duration time_to_sleep() const;

  void on(kafka::Source::Fetched& fetched);
  void on(const kafka::Source::Assigned& assigned);
  void on(const kafka::Source::Revoked& revoked);
  void on(const kafka::Source::Lost& lost);
  void on(core::CommitOutcome outcome) { forwarder_.commit_finished(outcome, now_); }

  void perform(core::Send& send);
  void perform(core::Recall /*recall*/) { sink_.recall(); }
  void perform(const core::Commit& commit) { source_.commit(commit); }
  void perform(core::Pause pause) { source_.pause(pause.partition); }
  void perform(core::Resume resume) { source_.resume(resume.partition); }
  void perform(core::Release release);

  std::string name_;
  Alarm alarm_;
  std::atomic<bool> stop_requested_ = false;
  core::Forwarder forwarder_;
  kafka::Sink sink_;
  kafka::Source source_;
  core::Now now_{};
  std::uint64_t joins_ = 0;
  Phase phase_ = Phase::forwarding;
  core::SteadyTime leave_by_{};
};

}  // namespace tarry::service
