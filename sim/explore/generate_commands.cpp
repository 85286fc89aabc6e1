#include "sim/explore/generate_commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/explore/draw.hpp"
#include "sim/workload/partitioner.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using namespace draw;

Partitioner partitioner_of(const Workload& workload, const Scenario& scenario) {
  Properties properties = properties_of(workload, scenario);
  return Partitioner{properties.try_emplace("partitioner", "murmur2_random").first->second};
}

/// Where a workload's record is likely to be. Hot keys, cancels, transactions and growth make it a guess.
std::string likely_source_name(const Scenario& scenario, const Workload& own, std::int64_t index) {
  const std::int32_t partitions = std::ranges::find(scenario.topics, own.topic, &Topic::name)->partitions;
  const auto partition_of = [&](const Partitioner& partitioner, const Workload& workload, std::int64_t each) {
    return partitioner.choose(fmt::format("key-{}", each % workload.keys), partitions, 0);
  };
  const std::int32_t partition = partition_of(partitioner_of(own, scenario), own, index);
  std::int64_t offset = 0;
  for (const Workload& workload : scenario.workloads) {
    const auto is_earlier = [&](std::int64_t each) {
      return &workload == &own ? each < index
                               : each < workload.records && workload.send_time(each) < own.send_time(index);
    };
    if (workload.topic != own.topic) continue;
    const Partitioner partitioner = partitioner_of(workload, scenario);
    for (std::int64_t each = 0; is_earlier(each); ++each)
      offset += partition_of(partitioner, workload, each) == partition ? 1 : 0;
  }
  return fmt::format("{}/{}/{}", own.topic, partition, offset);
}

/// Aims at a record that is unfinished at that time: one of the latest, or one of the first, whose keys may
/// fail.
std::string draw_source_name(const Scenario& scenario, const Route& route, Instant at) {
  std::vector<const Workload*> workloads;
  for (const Workload& workload : scenario.workloads) {
    if (workload.topic == route.from) workloads.push_back(&workload);
  }
  if (workloads.empty()) return fmt::format("{}/0/{}", route.from, between(0, 3));
  const Workload& workload = *element_of(workloads);
  int written = 1;
  while (written < workload.records && workload.send_time(written) < at) ++written;
  return likely_source_name(
      scenario, workload,
      percent(30) ? between(0, std::min(written - 1, 2)) : std::max(written - between(1, 3), 0));
}

std::string draw_new_schedule(const Route& route, Instant at) {
  const std::string id = route.schedule == Schedule::spring ? "" : fmt::format(" --id added-{}", at.count());
  return fmt::format("schedules add --key key-{}{} --delay {}", between(0, 2), id,
                     one_of({"0s", "2s", "1m"}));
}

/// `add` takes a command's distance from `at`, and its line.
void draw_commands_about_records(const Scenario& scenario, const Route& route, Instant at, const auto& add) {
  const bool has_schedules = route.schedule != Schedule::none;
  // Under etf1 a record's key is its schedule id, so a later record of the workload would end the one sent
  // again.
  const bool can_redrive = !route.dead_letter.empty() && route.schedule != Schedule::etf1;
  // Without a delay, only a pause or a failure leaves a record unfinished for long enough.
  const Duration start = percent(50) ? 5s : 0s;
  if (start > 0s) add(0s, "pause");
  for (int tries = between(1, 3); tries > 0; --tries) {
    const std::string record = draw_source_name(scenario, route, at + start);
    if (has_schedules && percent(60)) {
      add(start + up_to(1s), fmt::format("schedules {} --source {}", one_of({"cancel", "fire"}), record));
    } else {
      add(start + up_to(1s),
          fmt::format("skip {}{}", record, route.dead_letter.empty() || percent(25) ? " --drop" : ""));
    }
  }
  if (start > 0s) add(start + one_of<Duration>({2s, 20s}), "resume");
  if (can_redrive && percent(70))
    add(start + one_of<Duration>({3s, 30s}), one_of({"redrive", "redrive --rate 20"}));
}

Fault command_for(const Route& route, const Scenario& scenario, Instant at, const std::string& line) {
  const std::string name = scenario.config.routes.size() > 1 ? fmt::format(" --route {:?}", route.name) : "";
  return {.at = at, .kind = "command", .run = line + name};
}

}  // namespace

std::vector<Fault> draw_pause(const Scenario& scenario, const Route& route, Instant at, bool always_resume) {
  std::vector faults{command_for(route, scenario, at, "pause")};
  if (always_resume || percent(95))
    faults.push_back(
        command_for(route, scenario, at + one_of<Duration>({100ms, 3s, 15s, 40s, 90s}), "resume"));
  return faults;
}

std::vector<Fault> draw_commands(const Scenario& scenario, Instant at, bool always_resume) {
  const Route& route = element_of(scenario.config.routes);
  if (percent(35)) return draw_pause(scenario, route, at, always_resume);
  std::vector<Fault> faults;
  const auto add = [&](Duration after, const std::string& line) {
    faults.push_back(command_for(route, scenario, at + after, line));
  };
  const bool has_schedules = route.schedule != Schedule::none;
  if (percent(8)) {
    add(0s, has_schedules && percent(50) ? "schedules list" : "status");
  } else if (has_schedules && percent(15)) {
    add(0s, draw_new_schedule(route, at));
  } else {
    draw_commands_about_records(scenario, route, at, add);
  }
  return faults;
}

}  // namespace tarry::sim
