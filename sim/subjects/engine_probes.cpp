#include "sim/subjects/engine_probes.hpp"

#include <spdlog/spdlog.h>

#include <sstream>

#include "engine/base/probe.hpp"
#include "engine/base/probe_hooks.hpp"
#include "sim/runtime/simulation.hpp"
#include "tarry/detail/google_test.hpp"

namespace tarry::sim {
namespace {

std::optional<std::string> assertion_message;

void end_run(std::string_view message) {
  // Outside a fiber there is no run to end, so the engine aborts as it does in production.
  if (FiberScheduler::running() == nullptr) return;
  Simulation::current().scheduler().fail(assertion_message.emplace(message));
}

/// A violation's example is one line, so GoogleTest's own layout is kept only in the log.
void end_run_for_google_test(std::string_view message) {
  spdlog::error("{}", message);
  std::istringstream words{std::string{message}};
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  end_run(line);
}

}  // namespace

std::map<std::string, std::uint64_t> read_probe_counts() {
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t i = 0; i < probe_names.size(); ++i) counts.emplace(probe_names.at(i), probe_counts.at(i));
  return counts;
}

void watch_assertions() {
  assertion_message.reset();
  probe_hooks = {.check_invariants = true, .on_failed_assertion = end_run};
}

void watch_google_test() {
  if (detail::redirect_google_test != nullptr) detail::redirect_google_test(end_run_for_google_test);
}

std::optional<std::string> failed_assertion() { return assertion_message; }

}  // namespace tarry::sim
