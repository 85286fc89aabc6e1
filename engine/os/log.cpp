#include "engine/os/log.hpp"

#include <spdlog/spdlog.h>

#include <array>

namespace tarry::log {

void write(Level level, fmt::string_view format, fmt::format_args arguments) {
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const std::string text = fmt::vformat(format, arguments);
  spdlog::default_logger_raw()->log(levels.at(static_cast<std::size_t>(level)), spdlog::string_view_t{text});
}

}  // namespace tarry::log
