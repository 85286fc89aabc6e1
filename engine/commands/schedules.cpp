#include "engine/commands/schedules.hpp"

#include <fmt/format.h>

#include "engine/commands/output.hpp"
#include "engine/commands/pending_schedules.hpp"
#include "engine/commands/record_writer.hpp"
#include "engine/commands/source_placement.hpp"
#include "engine/formats/rfc3339.hpp"

namespace tarry::commands {

void list_schedules(RouteClient& client, const config::OperatorRequest& request) {
  const Route& route = client.route();
  const WallTime now = os::read_clocks().wall;
  PendingSchedules schedules{client};
  const auto print_row = [&](const auto&... cells) {
    client.print(fmt::format("{:<24}  {:<24}  {:<16}  {}", cells...));
  };
  if (!request.json) print_row("due", "source", "id", "key");
  const auto is_due_soon = [&](PartitionId, const ScheduleKey& key) {
    return !request.due_within || (key.due != Timestamp{} && key.due <= now + *request.due_within);
  };
  schedules.read_records(is_due_soon, [&](PartitionId partition, const ScheduleKey& key,
                                          const Record& record) {
    const formats::ScheduleName name = formats::name_of_schedule(route.schedule, record);
    if (request.key && !names(*request.key, name.key)) return;
    const Bytes due = key.due == Timestamp{} ? Bytes{} : formats::format_rfc3339(key.due);
    const std::string source = source_name(route, partition, key.offset);
    if (!request.json)
      return print_row(due.value_or("unreadable"), source, as_cell(name.id), as_cell(name.key));
    client.print(as_line(
        {{"key", as_json(name.key)}, {"id", as_json(name.id)}, {"due", as_json(due)}, {"source", source}}));
  });
}

void add_schedule(RouteClient& client, const config::OperatorRequest& request) {
  const Route& route = client.route();
  const Timestamp due = request.due.value_or(std::chrono::ceil<Timestamp::duration>(
      os::read_clocks().wall + request.delay.value_or(Duration::zero())));
  Record record =
      formats::as_schedule(route.schedule, {.key = request.key, .value = request.value}, request.id, due);
  const formats::ScheduleRequest parsed = formats::header_format_of(route).read(record);
  if (!parsed.parse_error.empty())
    throw ConfigError{"the route could not read that schedule: " + parsed.parse_error};

  const PartitionId partition = SourcePlacement{client}.partition_for(record.key);
  RecordWriter writer{route, client.config().kafka};
  writer.write(route.from, partition, std::move(record));
  const Offset offset = writer.finish().offset;
  const bool was_taken_in = client.await_checkpoints(request.wait, [&](const Checkpoints& checkpoints) {
    return checkpoints.contains(partition) &&
           has_passed(checkpoints.at(partition).value_or(Checkpoint{}), offset);
  });
  client.print(
      fmt::format("{}: add {}, due at {}, {}", as_cell(route.name), source_name(route, partition, offset),
                  formats::format_rfc3339(parsed.due),
                  was_taken_in ? "took effect" : "is only recorded: no instance has taken it in yet"));
}

}  // namespace tarry::commands
