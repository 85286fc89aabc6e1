#include "engine/formats/command_record.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>
#include <vector>

#include "engine/base/text.hpp"

namespace tarry::formats {
namespace {

constexpr std::string_view command_version = "tarry/1";
/// In the order of RouteCommand::Kind.
constexpr auto command_names =
    std::to_array<std::string_view>({"pause", "resume", "skip", "drop", "cancel", "fire"});

std::string_view name_of(const RouteCommand& command) {
  return command_names.at(static_cast<std::size_t>(command.kind));
}

}  // namespace

std::string encode_command(const RouteCommand& command) {
  if (!command.names_record()) return fmt::format("{} {}", command_version, name_of(command));
  const auto& [due, offset, timestamp] = command.record;
  return fmt::format("{} {} {} {} {} {}", command_version, name_of(command),
                     static_cast<int>(command.partition), offset.value, timestamp.time_since_epoch().count(),
                     due.time_since_epoch().count());
}

std::optional<RouteCommand> decode_command(std::string_view text) {
  const std::vector<std::string> words = absl::StrSplit(std::string{text}, ' ');
  if (words.size() < 2 || words[0] != command_version) return std::nullopt;
  const auto* name = std::ranges::find(command_names, words[1]);
  if (name == command_names.end()) return std::nullopt;
  RouteCommand command{static_cast<RouteCommand::Kind>(name - command_names.begin())};
  if (words.size() != (command.names_record() ? 6 : 2)) return std::nullopt;
  if (!command.names_record()) return command;

  const auto partition = parse_number<std::int32_t>(words[2]);
  const auto offset = parse_number<std::int64_t>(words[3]);
  const auto timestamp = parse_number<std::int64_t>(words[4]);
  const auto due = parse_number<std::int64_t>(words[5]);
  if (!partition || !offset || !timestamp || !due) return std::nullopt;
  command.partition = PartitionId{*partition};
  command.record = {
      Timestamp{Timestamp::duration{*due}}, {*offset}, Timestamp{Timestamp::duration{*timestamp}}};
  return command;
}

std::string describe_command(const RouteCommand& command, const std::string& source) {
  if (!command.names_record()) return std::string{name_of(command)};
  return fmt::format("{} {}/{}/{}", name_of(command), source, static_cast<int>(command.partition),
                     command.record.offset.value);
}

}  // namespace tarry::formats
