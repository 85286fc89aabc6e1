#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "engine/core/route/route_state_machine.hpp"
#include "engine/testing/invariant_checks.hpp"

namespace tarry::core {

using namespace std::chrono_literals;

/// A test fixture that drives the state machine of a fixed-delay route with one partition. It reports the
/// state machine's actions as short texts, such as "send 3" or "commit 2 +5..7".
class RouteFixture : public testing::Test {
 protected:
  static constexpr PartitionId partition{0};

  void SetUp() override { start(); }

  /// Starts again with a new state machine that owns the partition.
  void start(const RouteSettings& settings, std::optional<Checkpoint> checkpoint = std::nullopt,
             std::int32_t target_partitions = 0) {
    route = std::make_unique<RouteStateMachine>(settings);
    handle(PartitionsAssigned{{{partition, std::move(checkpoint)}}, target_partitions});
  }
  /// The same, for a route with a delay of 10 s.
  void start(Ordering ordering = Ordering::key, std::size_t memory_budget = 1 << 20) {
    start({.delay = 10s,
           .dispatch = {.ordering = ordering},
           .memory_budget = memory_budget,
           .revocation = {.cancel_sends_after = 2s, .abandon_after = 18s}});
  }

  void handle(Event event) { route->handle(std::move(event), now); }
  void assign(PartitionId id, std::optional<Checkpoint> checkpoint) {
    handle(PartitionsAssigned{{{id, std::move(checkpoint)}}});
  }
  void revoke() { handle(PartitionsRevoked{{partition}}); }
  void fetch(std::int64_t offset, Duration timestamp = 0s, Bytes key = "k") {
    handle(RecordFetched{partition,
                         pack({.offset = {offset}, .timestamp = WallTime{timestamp}, .key = std::move(key)}),
                         log_end});
  }
  void finish_send(std::int64_t offset, SendOutcome outcome) {
    route->handle(SendResult{send_ids.at(offset), outcome}, now);
  }
  void acknowledge(std::int64_t offset) { finish_send(offset, SendOutcome::accepted); }
  void requeue(std::int64_t offset) { finish_send(offset, SendOutcome::requeued); }
  void finish_commit(CommitOutcome outcome = CommitOutcome::stored) { handle(CommitFinished{outcome}); }

  /// Sets the clocks to this time, and returns the actions that the state machine then has.
  std::vector<std::string> at(Duration time) {
    now = {WallTime{time}, SteadyTime{time}};
    std::vector<std::string> texts;
    while (const auto action = route->next_action(now)) {
      texts.push_back(std::visit([this](const auto& each) { return this->describe(each); }, *action));
    }
    return texts;
  }

  /// Fetches these offsets, and lets time pass until they are sent.
  void send(std::initializer_list<std::int64_t> offsets) {
    for (const std::int64_t offset : offsets) fetch(offset);
    ASSERT_EQ(at(10s).size(), offsets.size());
  }

  std::unique_ptr<RouteStateMachine> route;
  Now now{};
  Offset log_end{};
  std::map<std::int64_t, SendId> send_ids;  ///< The latest send of each offset.

 private:
  std::string describe(const Send& send) {
    send_ids[send.id.offset.value] = send.id;
    return "send " + std::to_string(send.id.offset.value) +
           (send.dead_letter_reason ? " as a dead letter" : "") +
           (send.partition_count ? " of " + std::to_string(*send.partition_count) : "");
  }
  static std::string describe(const Commit& commit) {
    const Checkpoint& checkpoint = commit.checkpoints.at(partition);
    std::string text = "commit " + std::to_string(checkpoint.offset.value);
    for (const auto& [begin, end] : checkpoint.finished) {
      text += " +" + std::to_string(begin.value) + ".." + std::to_string(end.value);
    }
    for (const auto& [from, partitions] : checkpoint.target_counts) {
      text += " " + std::to_string(from.value) + ":" + std::to_string(partitions);
    }
    if (const auto& commands = checkpoint.commands) {
      text += " after command " + std::to_string(commands->applied.offset.value);
      if (commands->last_pending) text += " but for " + std::to_string(commands->last_pending->value);
    }
    if (const auto& command = checkpoint.effective_command)
      text += ", did " + std::to_string(command->offset.value);
    if (const auto& send = checkpoint.unanswered)
      text += " waiting for " + std::to_string(send->offset.value);
    return checkpoint.drain_heartbeat != 0 ? text + " draining" : text;
  }
  static std::string describe(CancelSends action) {
    return action.only_dead_letters ? "cancel dead letters" : "cancel sends";
  }
  static std::string describe(ReadCommands /*action*/) { return "read commands"; }
  static std::string describe(const CommandEvent& /*action*/) { return "log"; }
  static std::string describe(Pause /*action*/) { return "pause"; }
  static std::string describe(Resume /*action*/) { return "resume"; }
  static std::string describe(Seek seek) { return "seek " + std::to_string(seek.offset.value); }
  static std::string describe(Unassign unassign) { return unassign.clean ? "unassign" : "abandon"; }
  static std::string describe(const auto& /*action*/) { return "another action"; }

  InvariantChecks invariant_checks_;
};

}  // namespace tarry::core
