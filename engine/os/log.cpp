#include "engine/os/log.hpp"

#include <spdlog/spdlog.h>

#include <array>
#include <ctime>
#include <utility>

namespace tarry::log {
namespace {

Fields& fields_of_this_thread() {
  thread_local Fields fields;
  return fields;
}

}  // namespace

Scope::Scope(const Fields& fields) : outer_{std::exchange(fields_of_this_thread(), fields)} {}

Scope::~Scope() { fields_of_this_thread() = outer_; }

const Fields& current_fields() { return fields_of_this_thread(); }

void write(Level level, fmt::string_view format, fmt::format_args arguments) {
  constexpr std::array levels{spdlog::level::info, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  const std::string text = fmt::vformat(format, arguments);
  timespec now{};
  clock_gettime(level == Level::verbose ? CLOCK_REALTIME_COARSE : CLOCK_REALTIME, &now);
  const spdlog::log_clock::time_point time{std::chrono::seconds{now.tv_sec} +
                                           std::chrono::nanoseconds{now.tv_nsec}};
  spdlog::default_logger_raw()->log(time, {}, levels.at(static_cast<std::size_t>(level)),
                                    spdlog::string_view_t{text});
}

}  // namespace tarry::log
