#include "sim/run/run_log.hpp"

#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

constexpr std::size_t max_log_bytes = std::size_t{256} << 20;

class TextSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  std::string text;
  bool echo = false;
  bool keeps_text = true;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (FiberScheduler::running() == nullptr) return;
    const std::string line = fmt::format(
        "{:12.6f}  {:<13} {:<7} {}\n", std::chrono::duration<double>{Simulation::current().now()}.count(),
        this_process().host->name, spdlog::level::to_string_view(message.level), message.payload);
    if (echo) std::fwrite(line.data(), 1, line.size(), stderr);
    if (keeps_text && text.size() < max_log_bytes) text += line;
  }

  void flush_() override {}
};

}  // namespace

std::shared_ptr<const std::string> capture_log(bool echo) {
  const auto sink = std::make_shared<TextSink>();
  sink->echo = echo;
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", sink));
  return {sink, &sink->text};
}

void echo_log() {
  const auto sink = std::make_shared<TextSink>();
  sink->echo = true;
  sink->keeps_text = false;
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", sink));
}

void log_errors_to_stderr() {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>()));
  spdlog::set_level(spdlog::level::err);
}

void log_error(std::string_view message) { spdlog::error("{}", message); }

}  // namespace tarry::sim
