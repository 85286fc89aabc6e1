#pragma once

#include <cstdint>
#include <string>

#include "engine/base/schedule.hpp"

// An operator's commands, as they travel through a route's command topic. docs/commands.md describes them.
namespace tarry {

/// A command about a record is a standing fact, such as "this record is to be dropped". A record ends only
/// once, so every owner may apply the command again, and it still takes effect once.
struct RouteCommand {
  enum class Kind : std::uint8_t { pause, resume, skip, drop, cancel, fire };

  Kind kind = Kind::pause;
  PartitionId partition{};
  ScheduleKey record{};  ///< Its `due` is zero on a fixed-delay route.

  [[nodiscard]] bool names_record() const { return kind != Kind::pause && kind != Kind::resume; }
  [[nodiscard]] bool is_skip() const { return kind == Kind::skip || kind == Kind::drop; }
  bool operator==(const RouteCommand&) const = default;
};

/// A command's place in its topic. The timestamp tells it from one in an earlier topic of the same name.
struct CommandPosition {
  Offset offset{};
  Timestamp timestamp{};

  auto operator<=>(const CommandPosition&) const = default;
};

struct RecordedCommand {
  CommandPosition position;
  RouteCommand command;
};

/// How far a partition's owner has got with the route's commands.
struct CommandProgress {
  CommandPosition applied;               ///< The last command that it has read.
  std::optional<Offset> last_pending{};  ///< The last command that has yet to take effect in the partition.

  bool operator==(const CommandProgress&) const = default;
};

/// The stem may be too long for a topic's name, or have characters that a topic's may not.
std::string topic_named_after(const std::string& stem, std::string_view suffix);

/// A route that starts from another group's offsets also takes over that group's dead letters.
bool is_or_was_group(const Route& route, const std::string& group);

/// The first command creates this topic.
inline std::string command_topic_of(const Route& route) {
  return topic_named_after(route.group, ".commands");
}

/// The last header of a record that `tarry redrive` has put back into the route's source.
Header redrive_mark(const Route& route);

/// Removes that header. Returns false if it is that of another route, as this one has had the record already.
bool take_redrive_mark(Record& record, const Route& route);
bool take_redrive_mark(RecordView& record, const Route& route);

}  // namespace tarry
