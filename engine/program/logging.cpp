#include "engine/program/logging.hpp"

#include <fmt/chrono.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "engine/os/log.hpp"

namespace tarry::program {
namespace {

class LineFormatter final : public spdlog::formatter {
 public:
  explicit LineFormatter(LogFormat format) : format_{format} {}

  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
    const auto second = std::chrono::floor<std::chrono::seconds>(message.time);
    const std::string time =
        fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(second)),
                    (message.time - second) / std::chrono::milliseconds{1});
    const auto level = spdlog::level::to_string_view(message.level);
    const std::string line = log_line(format_, time, {level.data(), level.size()},
                                      {message.payload.data(), message.payload.size()});
    fmt::format_to(std::back_inserter(out), "{}\n", line);
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override {
    return std::make_unique<LineFormatter>(format_);
  }

 private:
  LogFormat format_;
};

std::string to_ascii_json(const nlohmann::ordered_json& json) {
  return json.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

/// Escapes what is not printable, and leaves the printable characters of every language as they are.
std::string printable(std::string_view message) {
  // The round trip through JSON replaces invalid UTF-8. fmt's "{:?}" then escapes the rest. It also adds
  // quotes and escapes quotes and backslashes, which the loop undoes.
  const std::string escaped =
      fmt::format("{:?}", nlohmann::json::parse(to_ascii_json(message)).get<std::string>());
  std::string text;
  for (std::size_t i = 1; i + 1 < escaped.size(); ++i) {
    const bool is_quote_or_backslash =
        escaped[i] == '\\' && (escaped[i + 1] == '"' || escaped[i + 1] == '\\');
    text += escaped[is_quote_or_backslash ? ++i : i];
  }
  return text;
}

}  // namespace

std::string log_line(LogFormat format, std::string_view time, std::string_view level,
                     std::string_view message) {
  if (format == LogFormat::text) return fmt::format("{} {:<7} {}", time, level, printable(message));
  nlohmann::ordered_json line{{"time", time}, {"level", level}, {"message", message}};
  const auto& [route, partition, offset] = log::current_fields();
  if (!route.empty()) line["route"] = route;
  if (partition) line["partition"] = *partition;
  if (offset) line["offset"] = *offset;
  return to_ascii_json(line);
}

void set_up_logging(LogFormat format) {
  auto logger = std::make_shared<spdlog::logger>("tarry", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::make_unique<LineFormatter>(format));
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace tarry::program
