#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"

namespace tarry::core {

/// What a route has read from its command topic.
///
/// A route sends nothing until it has read the topic to its end, because it may be paused. It does so again
/// if a partition's last owner had read a command that is not known here. So once every partition's
/// checkpoint shows a pause, no later owner can miss it.
class CommandLog {
 public:
  explicit CommandLog(bool is_read) : awaited_read_{is_read ? 1U : 0U} {}

  /// Returns the commands that were not known before.
  std::vector<RecordedCommand> on_read(const CommandsRead& read);
  /// Another owner has read up to this position.
  void catch_up_with(CommandPosition position);
  std::optional<ReadCommands> take_request();

  [[nodiscard]] bool is_current() const { return finished_read_ >= awaited_read_; }
  [[nodiscard]] bool has_ever_been_read() const { return finished_read_ > 0; }
  [[nodiscard]] bool allows_sending() const { return is_current() && !pause_; }
  /// The command that keeps the route paused, if any does.
  [[nodiscard]] std::optional<CommandPosition> pause() const { return pause_; }
  [[nodiscard]] std::optional<CommandPosition> last() const;
  /// The commands that name a record of this partition, oldest first.
  [[nodiscard]] std::span<const RecordedCommand> about(PartitionId partition) const;

 private:
  std::set<CommandPosition> known_;
  std::map<PartitionId, std::vector<RecordedCommand>> by_partition_;
  std::optional<CommandPosition> pause_;
  // Each read from the topic's start has a number.
  std::uint64_t awaited_read_;
  std::uint64_t requested_read_ = 0;
  std::uint64_t finished_read_ = 0;
};

}  // namespace tarry::core
