#pragma once

#include <fmt/core.h>

#include <cstdint>

// Writes to spdlog's default logger. Calling spdlog itself costs each file some ten seconds of compiling.
namespace tarry::log {

enum class Level : std::uint8_t {
  /// As info, for the flood that librdkafka's `debug` asks for. Its time is the kernel's last tick, which is
  /// cheaper.
  detail,
  info,
  warn,
  error
};

void write(Level level, fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
void info(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(Level::info, format, fmt::make_format_args(arguments...));
}

template <typename... Arguments>
void warn(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(Level::warn, format, fmt::make_format_args(arguments...));
}

template <typename... Arguments>
void error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(Level::error, format, fmt::make_format_args(arguments...));
}

}  // namespace tarry::log
