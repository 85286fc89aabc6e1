#pragma once

#include <optional>
#include <string_view>

#include "props/history/history.hpp"
#include "sim/base/record.hpp"
#include "sim/recorder/store_key.hpp"
#include "tarry/config.hpp"

// The recorder's own decoders for what an operator's commands write. They are written from docs/commands.md,
// and share no code with the engine.
namespace tarry::sim {

/// The name of every host on which a `command` fault runs.
inline constexpr std::string_view operator_host = "operator";

struct DecodedCommand {
  props::CommandRecorded::Kind kind;
  std::optional<StoreKey> record;  ///< The one that it names.
};

/// Throws HarnessError if the value is no command.
DecodedCommand decode_command(const Record& record);

/// False for a dead letter that was sent again for another route.
bool is_meant_for(const Route& route, const Record& record);

/// The key that orders the record. Under etf1, the record's own key is only its schedule id.
Bytes key_of_delivery(Schedule format, const Record& record);

/// The due time, since the epoch, of a schedule that a command has written. Empty if it is unreadable.
std::optional<Duration> due_time_written(Schedule format, const Record& record);

}  // namespace tarry::sim
