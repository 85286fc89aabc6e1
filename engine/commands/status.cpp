#include "engine/commands/status.hpp"

#include <fmt/format.h>

#include <set>

#include "engine/commands/output.hpp"
#include "engine/commands/pending_schedules.hpp"
#include "engine/formats/rfc3339.hpp"
#include "engine/kafka/message.hpp"

namespace tarry::commands {
namespace {

using namespace std::chrono_literals;

struct StuckRecord {
  Bytes key;
  Failures failures;
};

struct PartitionReport {
  Bytes owner{};
  std::optional<Checkpoint> checkpoint{};
  OffsetRange log{};
  Offset first{};  ///< The unfinished record that is first in line.
  Bytes first_key{};
  std::optional<WallTime> first_due{};
  std::size_t pending_schedules = 0;
  std::map<Offset, StuckRecord> stuck{};

  [[nodiscard]] std::int64_t lag() const {
    return std::max<std::int64_t>(log.end - std::max(log.begin, checkpoint ? checkpoint->offset : Offset{}),
                                  0);
  }
  [[nodiscard]] Duration overdue(WallTime now) const {
    return std::max(now - first_due.value_or(now), Duration::zero());
  }
  [[nodiscard]] std::optional<Failures> failures_of(Offset offset) const {
    if (!checkpoint || !checkpoint->failing.contains(offset)) return std::nullopt;
    return checkpoint->failing.at(offset);
  }
};

using PartitionReports = std::map<PartitionId, PartitionReport>;

/// Reads each partition's first unfinished record, and its failing ones. Those may lie far apart, so each
/// round reads only a stretch.
void inspect_source(RouteClient& client, PartitionReports& reports, const Checkpoints& checkpoints,
                    WallTime now) {
  constexpr std::int64_t longest_stretch = 1000;
  const Route& route = client.route();
  const auto note = [&](const rd_kafka_message_t& message) {
    PartitionReport& report = reports.at(PartitionId{message.partition});
    Record record = kafka::to_record(message);
    if (const auto failures = report.failures_of(record.offset))
      report.stuck[record.offset] = {record.key, *failures};
    if (report.first_due || (report.checkpoint && has_passed(*report.checkpoint, record.offset)) ||
        !take_redrive_mark(record, route))
      return;
    report.first = record.offset;
    report.first_key = record.key;
    report.first_due = trusted_timestamp(record.timestamp, now).value_or(now) + route.delay;
  };
  kafka::Ranges stretches = client.uncommitted_ranges(checkpoints);
  std::erase_if(stretches, [&](const auto& each) { return !reports.contains(each.first); });
  while (!stretches.empty()) {
    for (auto& [id, stretch] : stretches)
      stretch.end = std::min(stretch.begin + longest_stretch, reports.at(id).log.end);
    client.read(route.from, stretches, note);
    for (auto& [id, stretch] : stretches) {
      const PartitionReport& report = reports.at(id);
      stretch.begin = stretch.end;
      if (!report.first_due) continue;
      const std::map<Offset, Failures> failing = report.checkpoint.value_or(Checkpoint{}).failing;
      const auto next = failing.lower_bound(stretch.end);
      stretch.begin = next == failing.end() ? report.log.end : next->first;
    }
    std::erase_if(stretches,
                  [&](const auto& each) { return each.second.begin >= reports.at(each.first).log.end; });
  }
}

void inspect_schedules(PendingSchedules& schedules, PartitionReports& reports, const Route& route) {
  for (auto& [id, report] : reports) {
    const auto index = schedules.indexes().find(id);
    if (index == schedules.indexes().end()) continue;
    report.pending_schedules = index->second.size();
    if (const ScheduleEntry* first = index->second.first_after({{}, all_offsets.end})) {
      report.first = first->key.offset;
      report.first_due = first->key.due;
    }
  }
  const auto is_blocked = [&](const PartitionReport& report, const ScheduleKey& key) {
    return key.due == Timestamp{} && route.on_give_up == GiveUp::block && report.checkpoint &&
           has_passed(*report.checkpoint, key.offset);
  };
  const auto is_wanted = [&](PartitionId id, const ScheduleKey& key) {
    const auto found = reports.find(id);
    return found != reports.end() &&
           (key.offset == found->second.first || found->second.failures_of(key.offset) ||
            is_blocked(found->second, key));
  };
  schedules.read_records(is_wanted, [&](PartitionId id, const ScheduleKey& key, const Record& record) {
    PartitionReport& report = reports.at(id);
    const Bytes name = formats::name_of_schedule(route.schedule, record).key;
    if (key.offset == report.first) report.first_key = name;
    if (const auto failures = report.failures_of(key.offset); failures || is_blocked(report, key))
      report.stuck[key.offset] = {name, failures.value_or(Failures{key.timestamp})};
  });
}

double in_seconds(Duration length) { return static_cast<double>(length / 1ms) / 1000; }
std::string since_of(const StuckRecord& record) {
  return formats::format_rfc3339(std::chrono::floor<Timestamp::duration>(record.failures.since));
}

void print_json(const RouteClient& client, const PartitionReports& reports, bool paused, WallTime now) {
  using Json = nlohmann::ordered_json;
  const Route& route = client.route();
  Json partitions = Json::array();
  for (const auto& [id, report] : reports) {
    Json stuck = Json::array();
    for (const auto& [offset, record] : report.stuck) {
      stuck.push_back({{"source", source_name(route, id, offset)},
                       {"key", as_json(record.key)},
                       {"attempts", record.failures.count},
                       {"since", since_of(record)}});
    }
    partitions.push_back({{"partition", static_cast<int>(id)},
                          {"owner", as_json(report.owner)},
                          {"committed", report.checkpoint ? Json(report.checkpoint->offset.value) : Json()},
                          {"end", report.log.end.value},
                          {"lag", report.lag()},
                          {"overdue_s", in_seconds(report.overdue(now))},
                          {"stuck", stuck}});
    if (!route.store.empty()) partitions.back()["pending"] = report.pending_schedules;
  }
  client.print(as_line({{"route", route.name}, {"paused", paused}, {"partitions", partitions}}));
}

void print_table(const RouteClient& client, const PartitionReports& reports, bool paused, WallTime now) {
  const Route& route = client.route();
  client.print(fmt::format("route {}{}", as_cell(route.name), paused ? ", PAUSED" : ""));
  const auto print_row = [&](const auto&... cells) {
    client.print(fmt::format("  {:>9} {:>11} {:>11} {:>9} {:>9} {:>10} {:>6}  {}", cells...));
  };
  print_row("partition", "committed", "end", "lag", "pending", "overdue", "stuck", "owner");
  std::vector<std::string> stuck;
  for (const auto& [id, report] : reports) {
    print_row(static_cast<int>(id), report.checkpoint ? std::to_string(report.checkpoint->offset.value) : "-",
              report.log.end.value, report.lag(),
              route.store.empty() ? "-" : std::to_string(report.pending_schedules),
              fmt::format("{:.1f} s", in_seconds(report.overdue(now))), report.stuck.size(),
              as_cell(report.owner));
    for (const auto& [offset, record] : report.stuck) {
      stuck.push_back(fmt::format("  stuck {}: {} attempts since {}, key {}", source_name(route, id, offset),
                                  record.failures.count, since_of(record), as_cell(record.key)));
    }
  }
  for (const std::string& line : stuck) client.print(line);
}

}  // namespace

void print_status(RouteClient& client, const config::OperatorRequest& request) {
  const Route& route = client.route();
  const bool paused = client.commands().pause().has_value();
  const kafka::PartitionOwners owners = client.owners();
  // A store can take long to read, and what it shows is as of the start.
  const WallTime now = os::read_clocks().wall;
  std::optional<PendingSchedules> schedules;
  const Checkpoints checkpoints =
      route.store.empty() ? client.checkpoints() : schedules.emplace(client).checkpoints();
  const kafka::Ranges logs = client.offset_ranges(route.from);
  PartitionReports reports;
  for (auto [id, checkpoint] : checkpoints) {
    if (checkpoint && checkpoint->unanswered)
      checkpoint->failing.emplace(checkpoint->unanswered->offset, Failures{checkpoint->unanswered->since});
    reports[id] = {.owner = owners.names.contains(id) ? Bytes{owners.names.at(id)} : std::nullopt,
                   .checkpoint = checkpoint,
                   .log = logs.contains(id) ? logs.at(id) : OffsetRange{}};
  }
  if (schedules) {
    inspect_schedules(*schedules, reports, route);
  } else {
    inspect_source(client, reports, checkpoints, now);
  }
  (request.json ? print_json : print_table)(client, reports, paused, now);
}

}  // namespace tarry::commands
