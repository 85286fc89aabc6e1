#include "sim/scenario/captured_schedule.hpp"

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/formats/schedule_headers.hpp"
#include "sim/scenario/limits.hpp"

namespace tarry::sim {
namespace {

bool is_schedule_header(const std::string& name, Schedule format) {
  if (format == Schedule::spring) return name == "retry_topic-backoff-timestamp";
  if (format == Schedule::etf1) return name.starts_with("scheduler-");
  return name == formats::due_header || name == formats::delay_header || name == formats::id_header ||
         name == formats::cancel_header;
}

}  // namespace

// The engine's parser only decides what is replayed here. The checks go by the headers that the workload
// writes.
CapturedSchedule take_schedule(Record& record, std::chrono::milliseconds timestamp, const Route& route) {
  const WallTime written{std::min(timestamp, latest_timestamp)};
  const tarry::Record captured{
      .timestamp = written, .key = record.key, .value = record.value, .headers = record.headers};
  const formats::ScheduleRequest request = formats::header_format_of(route).read(captured);
  const formats::ScheduleName name = formats::name_of_schedule(route.schedule, captured);
  CapturedSchedule schedule{.id = name.id.value_or(""), .is_cancel = request.is_cancel};
  if (request.is_cancel && route.schedule == Schedule::tarry) {
    schedule.id = trim(last_header(record, formats::cancel_header).value_or(""));
  } else if (!request.is_cancel && request.parse_error.empty()) {
    if (timestamp.count() < 0) throw ConfigError{R"(a schedule needs a "ts", from which its delay counts)"};
    const auto delay = request.due.time_since_epoch() - timestamp;
    if (delay > limits::time)
      throw ConfigError{
          fmt::format("its delay is past the simulator's limit of {}", format_duration(limits::time))};
    schedule.delay = std::max(delay, -std::chrono::floor<std::chrono::milliseconds>(limits::time));
  }
  record.key = name.key;
  std::erase_if(record.headers,
                [&](const Header& header) { return is_schedule_header(header.name, route.schedule); });
  return schedule;
}

}  // namespace tarry::sim
