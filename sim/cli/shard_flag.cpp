#include "sim/cli/shard_flag.hpp"

#include <fmt/core.h>

#include <sstream>

#include "sim/scenario/text.hpp"

namespace tarry::sim {

Shard read_shard_flag(const std::string& text) {
  std::istringstream in{text};
  std::int64_t index = -1;
  int count = 0;
  char slash = 0;
  if (!(in >> index >> slash >> count) || !in.eof() || slash != '/' || count < 1 || index < 0 ||
      index > count)
    throw ConfigError{fmt::format("--shard: {} is not I/N with I from 1 to N", quoted_for_message(text))};
  return {static_cast<std::uint64_t>((index + count - 1) % count), static_cast<std::uint64_t>(count)};
}

}  // namespace tarry::sim
