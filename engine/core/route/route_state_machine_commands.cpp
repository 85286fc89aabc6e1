// How the RouteStateMachine carries out an operator's commands, and reports that in its commits.

#include <algorithm>
#include <ranges>

#include "engine/base/probe.hpp"
#include "engine/core/route/route_state_machine.hpp"

namespace tarry::core {
namespace {

// Calling sends back costs a new producer, so a target that works gets this long to answer.
constexpr Duration command_recall_delay = std::chrono::seconds{1};

}  // namespace

void RouteStateMachine::on_commands_read(const CommandsRead& read, Now now) {
  const bool is_history = !commands_.has_ever_been_read();
  for (const auto& [position, command] : commands_.on_read(read)) {
    if (!is_history || position == commands_.pause())
      urgent_actions_.emplace_back(CommandEvent{CommandEvent::Kind::received, command});
    if (command.names_record() && partitions_.contains(command.partition)) apply(command, now);
  }
  for (auto& [id, partition] : partitions_) acknowledge_commands(partition);
  // A call or a transaction ends by itself. Kafka's producer would retry for ever.
  const bool uses_producer = !settings_.dispatch.concurrency || settings_.has_dead_letter_topic;
  if (uses_producer && !transactional() && !recall_at_ && must_recall_sends())
    recall_at_ = now.steady + command_recall_delay;
}

void RouteStateMachine::apply_commands(AssignedPartition& partition, Now now) {
  if (partition.commands) commands_.catch_up_with(partition.commands->applied);
  for (const RecordedCommand& each : commands_.about(partition.id())) apply(each.command, now);
  acknowledge_commands(partition);
}

void RouteStateMachine::apply(const RouteCommand& command, Now now) {
  if (command.kind == RouteCommand::Kind::skip && !settings_.has_dead_letter_topic) {
    urgent_actions_.emplace_back(CommandEvent{CommandEvent::Kind::lacks_dead_letter_topic, command});
    return;
  }
  if (command.is_skip()) {
    dispatcher_.skip(partitions_.at(command.partition).key, command.record.offset, command.record.timestamp,
                     command.kind == RouteCommand::Kind::drop ? GiveUp::drop : GiveUp::dead_letter);
  }
  policy_->on_command(command, now);
}

void RouteStateMachine::acknowledge_commands(AssignedPartition& partition) {
  if (!commands_.is_current() || partition.is_revoking()) return;
  std::optional<CommandProgress> all_done;
  if (const std::optional<CommandPosition> last = commands_.last()) all_done = {*last};
  if (partition.commands == all_done) return;
  commits_.mark_dirty(partition);
  commits_.commit_soon();
}

void RouteStateMachine::finish_skip(const Send& send, Now now) {
  count_probe(Probe::record_skipped);
  const bool dropped =
      handle(SendResult{send.id, SendOutcome::skipped}, now).disposition == Disposition::dropped;
  const RouteCommand command{dropped ? RouteCommand::Kind::drop : RouteCommand::Kind::skip,
                             send.id.partition,
                             {.offset = send.id.offset}};
  urgent_actions_.emplace_back(CommandEvent{CommandEvent::Kind::took_effect, command});
}

void RouteStateMachine::note_effect(const CommandEvent& event) {
  const auto partition = partitions_.find(event.command.partition);
  if (event.kind != CommandEvent::Kind::took_effect || partition == partitions_.end()) return;
  for (const auto& [position, command] : commands_.about(partition->first)) {
    const bool has_same_effect = command.is_skip() ? event.command.is_skip() : command == event.command;
    if (has_same_effect && command.record.offset == event.command.record.offset)
      partition->second.effective_command = position;
  }
}

bool RouteStateMachine::must_recall_sends() const {
  return std::ranges::any_of(partitions_ | std::views::values, [this](const AssignedPartition& partition) {
    return is_paused() ? dispatcher_.sends_in_flight(partition.key) > 0
                       : dispatcher_.has_skipped_send_in_flight(partition.key);
  });
}

std::optional<CommandProgress> RouteStateMachine::command_progress(const AssignedPartition& partition,
                                                                   const Checkpoint& checkpoint) const {
  if (!commands_.is_current() || partition.is_revoking()) return partition.commands;
  const std::optional<CommandPosition> last = commands_.last();
  if (!last) return std::nullopt;
  CommandProgress progress{*last};
  for (const auto& [position, command] : commands_.about(partition.id())) {
    if (!has_passed(checkpoint, command.record.offset) || policy_->stores(partition.id(), command.record))
      progress.last_pending = position.offset;
  }
  if (const auto pause = commands_.pause(); pause && dispatcher_.sends_in_flight(partition.key) > 0)
    progress.last_pending = std::max(progress.last_pending, std::optional{pause->offset});
  return progress;
}

}  // namespace tarry::core
