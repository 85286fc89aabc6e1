#include "sim/recorder/operator_records.hpp"

#include <algorithm>
#include <sstream>

#include "props/history/fields.hpp"
#include "sim/base/harness_error.hpp"
#include "sim/protocol/codec.hpp"
#include "sim/workload/schedule_headers.hpp"

namespace tarry::sim {

DecodedCommand decode_command(const Record& record) {
  std::istringstream words{record.value.value_or("")};
  std::string version;
  std::string name;
  words >> version >> name;
  constexpr auto names = props::names_of(props::CommandRecorded::Kind{});
  const auto* found = std::ranges::find(names, name);
  if (version != "tarry/1" || found == names.end())
    throw HarnessError{"a command topic has a record that is no command"};
  DecodedCommand command{static_cast<props::CommandRecorded::Kind>(found - names.begin()), {}};
  if (StoreKey key; words >> key.partition >> key.offset >> key.timestamp_ms >> key.due_ms)
    command.record = key;
  return command;
}

bool is_meant_for(const Route& route, const Record& record) {
  const Bytes mark = last_header(record, "tarry-redrive");
  return !mark || mark == route.from + ' ' + route.group;
}

Bytes key_of_delivery(Schedule format, const Record& record) {
  return format == Schedule::etf1 ? last_header(record, "scheduler-target-key") : record.key;
}

std::optional<Duration> due_time_written(Schedule format, const Record& record) {
  if (format == Schedule::none || is_unreadable(record)) return std::nullopt;
  if (format == Schedule::tarry)
    return std::chrono::milliseconds{std::stoll(last_header(record, "tarry-due").value_or("0"))};
  if (format == Schedule::spring) {
    const std::string bytes = last_header(record, "retry_topic-backoff-timestamp").value_or("");
    return std::chrono::milliseconds{protocol::Decoder{bytes}.read<std::int64_t>()};
  }
  const auto epoch = std::ranges::find(record.headers, "scheduler-epoch", &Header::name);
  return std::chrono::seconds{epoch == record.headers.end() ? 0 : std::stoll(epoch->value.value_or("0"))};
}

}  // namespace tarry::sim
