#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string_view>

// The engine's logging calls. They write to spdlog's default logger, and any thread may use them. This
// wrapper exists because including spdlog adds about ten seconds to the compile time of a file.
namespace tarry::log {

enum class Level : std::uint8_t {
  /// Logged as `info`, but stamped with a coarse clock that is cheaper to read. It is for the many lines that
  /// librdkafka's `debug` property produces.
  verbose,
  info,
  warn,
  error
};

/// What a message is about, for log formats that have fields.
struct Fields {
  std::string_view route{};
  std::optional<std::int32_t> partition{};
  std::optional<std::int64_t> offset{};
};

/// Gives these fields to every message that this thread logs during its lifetime.
class Scope {
 public:
  explicit Scope(const Fields& fields);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  Fields outer_;
};

const Fields& current_fields();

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
