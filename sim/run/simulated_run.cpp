#include "sim/run/simulated_run.hpp"

#include <fmt/core.h>

#include <optional>

#include "sim/base/crc32c.hpp"
#include "sim/base/harness_error.hpp"
#include "sim/faults/fault_schedule.hpp"
#include "sim/faults/simulated_testbed.hpp"
#include "sim/run/analyze.hpp"
#include "sim/run/heap.hpp"
#include "sim/run/hints.hpp"
#include "sim/run/invariant.hpp"
#include "sim/run/judge.hpp"
#include "sim/run/run_log.hpp"
#include "sim/run/simulated_run_end.hpp"
#include "sim/subjects/engine_probes.hpp"

namespace tarry::sim {
namespace {

/// Adds everything that is sent on the network to the digest, with its time and its socket.
Network::Tap digest_tap(Digest& digest, std::string* trace) {
  return [&digest, trace](const Socket& sender, std::string_view bytes) {
    const Instant now = Simulation::current().now();
    digest.add(static_cast<std::uint64_t>(now.count()))
        .add(static_cast<std::uint64_t>(sender.descriptor()))
        .add((bytes.size() << 32U) | crc32c(bytes));
    if (trace == nullptr) return;
    fmt::format_to(std::back_inserter(*trace), "{} us: {} sends {} bytes, {:016x}\n", now.count(),
                   sender.owner()->host->name, bytes.size(), digest.value());
  };
}

/// Throws HarnessError if the run is cut short. The history then holds what happened until that moment.
void execute(const RunRequest& request, Simulation& simulation, RunOutput& output, TopicDumps& topics) {
  // These are made on a fiber but declared here, because they must outlive the other fibers that use them.
  std::optional<SimulatedTestbed> testbed_storage;
  std::optional<FaultSchedule> faults_storage;
  simulation.run([&] {
    SimulatedTestbed& testbed = testbed_storage.emplace(*request.scenario, output.history, request.scratch);
    FaultSchedule& faults = faults_storage.emplace(testbed);
    while (faults.next_step_time() != never) {
      simulation.scheduler().sleep_until(faults.next_step_time());
      faults.step();
    }
    await_end_of_run(testbed);
    testbed.recorder().report_buffer_peaks();
    output.ineffective_faults = faults.ineffective_faults();
    std::ranges::copy(testbed.cluster().unsupported_requests(),
                      std::back_inserter(output.unsupported_requests));
    output.session_timeout = testbed.recorder().session_timeout();
    topics = testbed.recorder().topic_dumps();
    add_hints(testbed, output);
  });
}

void apply_invariant(const RunRequest& request, RunOutput& output) {
  const Expectations& expect = request.scenario->expect;
  const bool is_skipped =
      std::ranges::count(checks_other_than(expect.checks, expect.violations), props::custom_check) > 0;
  if (!expect.command || is_skipped || !output.error.empty() || output.failed_assertion) return;
  try {
    output.failed_invariant = run_invariant(*expect.command, request);
  } catch (const HarnessError& error) {
    output.set_error(error);
  }
}

}  // namespace

Result run_simulated(const RunRequest& request, std::string* trace) {
  const Scenario& scenario = *request.scenario;
  RunOutput output{.started = std::chrono::steady_clock::now()};
  const std::shared_ptr<const std::string> log = capture_log(request.verbose);
  watch_assertions();
  watch_google_test();
  prepare_heap(count_records(scenario));
  output.history.reserve(count_records(scenario) * 5 / 2);
  Simulation simulation{request.seed};
  simulation.network().set_tap(digest_tap(output.wire, trace));
  TopicDumps topics;
  try {
    execute(request, simulation, output, topics);
  } catch (const HarnessError& error) {
    output.failed_assertion = failed_assertion();
    if (!output.failed_assertion) output.set_error(error);
  }
  output.length = simulation.now();
  save_final_state(request, topics);
  apply_invariant(request, output);
  if (scenario.subject == engine_subject) output.probes = read_probe_counts();
  if (!request.out.empty()) output.log = output.error.empty() ? *log : *log + output.error + '\n';
  return analyze(request, output, trace);
}

}  // namespace tarry::sim
