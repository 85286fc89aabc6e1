#include "engine/core/route/command_log.hpp"

#include <utility>

namespace tarry::core {

std::vector<RecordedCommand> CommandLog::on_read(const CommandsRead& read) {
  std::set<CommandPosition> known_before;
  if (read.from_start) {
    known_before = std::exchange(known_, {});
    by_partition_.clear();
    pause_.reset();
  }
  finished_read_ = read.number;
  std::vector<RecordedCommand> news;
  for (const RecordedCommand& each : read.commands) {
    known_.insert(each.position);
    if (!known_before.contains(each.position)) news.push_back(each);
    if (each.command.names_record()) by_partition_[each.command.partition].push_back(each);
    if (each.command.kind == RouteCommand::Kind::pause) pause_ = each.position;
    if (each.command.kind == RouteCommand::Kind::resume) pause_.reset();
  }
  return news;
}

void CommandLog::catch_up_with(CommandPosition position) {
  if (!known_.contains(position)) awaited_read_ = requested_read_ + 1;
}

std::optional<ReadCommands> CommandLog::take_request() {
  if (requested_read_ == awaited_read_) return std::nullopt;
  return ReadCommands{requested_read_ = awaited_read_};
}

std::optional<CommandPosition> CommandLog::last() const {
  return known_.empty() ? std::nullopt : std::optional{*known_.rbegin()};
}

std::span<const RecordedCommand> CommandLog::about(PartitionId partition) const {
  const auto found = by_partition_.find(partition);
  if (found == by_partition_.end()) return {};
  return found->second;
}

}  // namespace tarry::core
