#include "engine/os/log.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

namespace tarry::log {
namespace {

Fields& fields_of_this_thread() {
  thread_local Fields fields;
  return fields;
}

/// Keeps a thread that retries something from filling the log with one warning.
class Repeats {
 public:
  /// If the text is to be logged, returns how often it was held back since it last was.
  std::optional<std::size_t> admit(std::string_view text, spdlog::log_clock::time_point now) {
    const std::size_t hash = std::hash<std::string_view>{}(text);
    auto* entry = std::ranges::find(recent_, hash, &Entry::hash);
    if (entry == recent_.end()) {
      *std::ranges::min_element(recent_, {}, &Entry::logged_at) = {hash, now};
      return 0;
    }
    if (std::chrono::abs(now - entry->logged_at) < interval) {
      ++entry->held_back;
      return std::nullopt;
    }
    return std::exchange(*entry, {hash, now}).held_back;
  }

 private:
  static constexpr std::chrono::seconds interval{10};
  struct Entry {
    std::size_t hash = 0;
    spdlog::log_clock::time_point logged_at{};
    std::size_t held_back = 0;
  };
  std::array<Entry, 8> recent_{};
};

}  // namespace

Scope::Scope(const Fields& fields) : outer_{std::exchange(fields_of_this_thread(), fields)} {}

Scope::~Scope() { fields_of_this_thread() = outer_; }

const Fields& current_fields() { return fields_of_this_thread(); }

void write(Level level, fmt::string_view format, fmt::format_args arguments) {
  constexpr std::array levels{spdlog::level::info, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  std::string text = fmt::vformat(format, arguments);
  timespec now{};
  clock_gettime(level == Level::verbose ? CLOCK_REALTIME_COARSE : CLOCK_REALTIME, &now);
  const spdlog::log_clock::time_point time{std::chrono::seconds{now.tv_sec} +
                                           std::chrono::nanoseconds{now.tv_nsec}};
  if (level >= Level::warn) {
    thread_local Repeats repeats;
    const std::optional<std::size_t> held_back = repeats.admit(text, time);
    if (!held_back) return;
    if (*held_back > 0) text += fmt::format(" ({} more times since it was last logged)", *held_back);
  }
  spdlog::default_logger_raw()->log(time, {}, levels.at(static_cast<std::size_t>(level)),
                                    spdlog::string_view_t{text});
}

}  // namespace tarry::log
