#pragma once

#include <cstdint>
#include <string>

#include "tarry/message.hpp"

namespace tarry::formats {

/// A route's `start` setting: where a group with no offsets begins.
struct StartPosition {
  enum class Kind : std::uint8_t { earliest, latest, time, group, committed };

  Kind kind = Kind::earliest;
  Timestamp time{};
  std::string group{};
};

/// An empty text means "earliest". Throws ConfigError.
StartPosition parse_start_position(const std::string& text);

}  // namespace tarry::formats
