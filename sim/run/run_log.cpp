#include "sim/run/run_log.hpp"

#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

constexpr std::size_t longest_log = std::size_t{256} << 20;

class TextSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  std::string text;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (Scheduler::running() == nullptr || text.size() > longest_log) return;
    fmt::format_to(std::back_inserter(text), "{:12.6f}  {:<13} {:<7} {}\n",
                   std::chrono::duration<double>{Simulation::current().now()}.count(),
                   this_process().host->name, spdlog::level::to_string_view(message.level), message.payload);
  }

  void flush_() override {}
};

}  // namespace

std::shared_ptr<const std::string> capture_log() {
  const auto sink = std::make_shared<TextSink>();
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", sink));
  return {sink, &sink->text};
}

}  // namespace tarry::sim
