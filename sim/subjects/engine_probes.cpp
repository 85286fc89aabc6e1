#include "sim/subjects/engine_probes.hpp"

#include "engine/base/probe.hpp"
#include "engine/base/probe_hooks.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

std::optional<std::string> assertion_message;

void end_run(std::string_view message) {
  // Outside a fiber there is no run to end, so the engine aborts as it does in production.
  if (FiberScheduler::running() == nullptr) return;
  Simulation::current().scheduler().fail(assertion_message.emplace(message));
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

std::optional<std::string> failed_assertion() { return assertion_message; }

}  // namespace tarry::sim
