#include "engine/commands/give_command.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/commands/output.hpp"
#include "engine/commands/pending_schedules.hpp"
#include "engine/commands/record_writer.hpp"
#include "engine/formats/command_record.hpp"
#include "engine/kafka/message.hpp"

namespace tarry::commands {
namespace {

using config::OperatorRequest;
using Kind = RouteCommand::Kind;
using Verb = OperatorRequest::Verb;

Kind kind_of(const OperatorRequest& request) {
  if (request.verb == Verb::skip) return request.drop ? Kind::drop : Kind::skip;
  if (request.verb == Verb::cancel) return Kind::cancel;
  if (request.verb == Verb::fire) return Kind::fire;
  return request.verb == Verb::pause ? Kind::pause : Kind::resume;
}

RouteCommand about_source_record(RouteClient& client, Kind kind, const config::SourceName& source) {
  const Route& route = client.route();
  const std::string name = source_name(route, source.partition, source.offset);
  Checkpoints checkpoints = client.checkpoints();
  if (has_passed(checkpoints[source.partition].value_or(Checkpoint{}), source.offset))
    throw ConfigError{fmt::format("the route has finished {} already", name)};
  std::optional<RouteCommand> command;
  if (const OffsetRange log = client.log_ranges(route.from)[source.partition];
      log.begin <= source.offset && source.offset < log.end) {
    client.read(route.from, {{source.partition, {source.offset, source.offset + 1}}},
                [&](const rd_kafka_message_t& message) {
                  command = {kind,
                             source.partition,
                             {.offset = source.offset, .timestamp = timestamp_of(kafka::to_record(message))}};
                });
  }
  if (!command) throw ConfigError{fmt::format("there is no record {}", name)};
  return *command;
}

RouteCommand about_schedule(RouteClient& client, Kind kind, const OperatorRequest& request) {
  const Route& route = client.route();
  const std::optional<config::SourceName>& source = request.source;
  const auto may_match = [&](PartitionId partition, const ScheduleKey& key) {
    return !source || (source->partition == partition && source->offset == key.offset);
  };
  std::vector<RouteCommand> found;
  PendingSchedules{client}.read_records(
      may_match, [&](PartitionId partition, const ScheduleKey& key, const Record& record) {
        const formats::ScheduleName name = formats::name_of_schedule(route.schedule, record);
        if (source || (names(request.key.value_or(""), name.key) && names(request.id.value_or(""), name.id)))
          found.push_back({kind, partition, key});
      });
  const std::string name = source
                               ? source_name(route, source->partition, source->offset)
                               : fmt::format("with the key {} and the id {}", quote(request.key.value_or("")),
                                             quote(request.id.value_or("")));
  if (found.empty()) throw ConfigError{fmt::format("there is no pending schedule {}", name)};
  // An unreadable record replaces no schedule, so it can share that one's key and id.
  const RouteCommand command = std::ranges::max(found, {}, [](const RouteCommand& each) {
    return std::pair{each.record.due != Timestamp{}, each.record.timestamp};
  });
  if (kind == Kind::fire && command.record.due == Timestamp{})
    throw ConfigError{
        fmt::format("the schedule {} is unreadable, so it can only be cancelled or skipped", name)};
  return command;
}

RouteCommand command_for(RouteClient& client, const OperatorRequest& request) {
  const RouteCommand command{kind_of(request)};
  if (!command.names_record()) return command;
  if (client.route().store.empty() && request.source)
    return about_source_record(client, command.kind, *request.source);
  return about_schedule(client, command.kind, request);
}

enum class Effect : std::uint8_t { unread, pending, complete };

/// The least that the command has done in the partitions that it concerns.
Effect effect_of(const RecordedCommand& given, const Checkpoints& checkpoints) {
  Effect least = Effect::complete;
  for (const auto& [id, checkpoint] : checkpoints) {
    if (given.command.names_record() && id != given.command.partition) continue;
    const std::optional<CommandProgress> progress = checkpoint ? checkpoint->commands : std::nullopt;
    const Offset offset = given.position.offset;
    // A checkpoint with a higher offset and an earlier time is about an earlier topic of the same name.
    if (!progress || progress->applied.offset < offset ||
        progress->applied.timestamp < given.position.timestamp)
      return Effect::unread;
    if (progress->last_pending >= offset) least = Effect::pending;
  }
  return least;
}

std::string why_only_recorded(RouteClient& client, const RouteCommand& command, Effect effect) {
  if (effect == Effect::unread) {
    return fmt::format(
        "no instance has confirmed it yet. It takes effect once the owners are running, and may read {}",
        command_topic_of(client.route()));
  }
  if (!command.names_record()) return "nothing new is sent, but some sends have yet to end";
  if (client.commands().pause()) return "it takes effect when the route is resumed";
  return "it takes effect when the record is due and first in line";
}

}  // namespace

void give_command(RouteClient& client, const OperatorRequest& request) {
  const Route& route = client.route();
  RecordedCommand given{{}, command_for(client, request)};
  const std::string what =
      fmt::format("{}: {}", as_cell(route.name), formats::describe_command(given.command, route.from));
  const std::string topic = command_topic_of(route);
  if (given.command.kind == Kind::resume && !client.exists(topic))
    return client.print(what + " was not needed: the route has never been paused");
  if (given.command.kind == Kind::fire && given.command.record.due <= os::read_clocks().wall)
    return client.print(what + " was not needed: it is due already, and keeps its place in the order");

  client.require_lasting_topic(topic);
  const auto effective_command_in = [&](Checkpoints checkpoints) {
    return checkpoints[given.command.partition].value_or(Checkpoint{}).effective_command;
  };
  const auto effective_before = effective_command_in(client.checkpoints());
  RecordWriter writer{route, client.config().kafka};
  writer.write(topic, PartitionId{0}, {.value = formats::encode_command(given.command)});
  const auto [offset, timestamp] = writer.finish();
  given.position = {offset, timestamp};

  Effect effect = Effect::unread;
  std::optional<CommandPosition> effective;
  client.await_checkpoints(request.wait, [&](const Checkpoints& checkpoints) {
    effect = effect_of(given, checkpoints);
    if (effective != given.position) effective = effective_command_in(checkpoints);
    return effect == Effect::complete;
  });
  if (effect != Effect::complete)
    return client.print(what + " is only recorded: " + why_only_recorded(client, given.command, effect));
  if (!given.command.names_record() || effective == given.position)
    return client.print(what + " took effect");
  if (effective == effective_before)
    throw std::runtime_error{what + " came too late: the record was finished before the command reached it"};
  client.print(what + " is over, among other commands: the owner's log says whether it came in time");
}

}  // namespace tarry::commands
