#include "sim/run/hints.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "sim/runtime/traced/launch.hpp"
#include "sim/subjects/program_driver.hpp"

namespace tarry::sim {
namespace {

void add_stray_activity(const StrayActivity& stray, std::vector<std::string>& hints) {
  const auto add = [&](const StrayActivity::Names& names, std::string_view before, std::string_view after) {
    if (!names.all().empty())
      hints.push_back(fmt::format("{} {:?}{}", before, fmt::join(names.all(), ", "), after));
  };
  add(stray.groups, "the subject consumes in the group", ", which is no route's `group`");
  add(stray.missing_topics, "the subject asked for the topic",
      ", which does not exist. Name it in a route, or declare it as a [[topic]]");
  add(stray.topics_read, "the subject reads the topic", ", which is no route's `from`");
  add(stray.topics_written, "the subject writes to the topic", ", which is no route's `to`");
  add(stray.targets_without_token, "an output to",
      " holds no token, so it belongs to no record. Put {id} in a part of the workload's `value` that the "
      "subject "
      "passes on, uncompressed and not encoded");
}

void add_network_attempts(const ProgramDriver& driver, const Scenario& scenario, RunOutput& output) {
  const traced::NetworkAttempts& attempts = driver.network_attempts();
  const auto was_tried = [&](Port port) { return attempts.connected_ports.contains(port); };
  if (std::ranges::none_of(usual_ports(scenario.brokers), was_tried)) {
    output.hints.push_back(fmt::format(
        "the program never connected to a broker. Point it at localhost:9092, or at $TARRY_BROKERS. {}",
        driver.last_output(1)));
  }
  if (attempts.began_tls)
    output.hints.emplace_back(
        "the program uses TLS, which nothing in the simulation speaks. Set it to plain text");
  if (std::ranges::count(output.unsupported_requests, "SaslHandshake") > 0)
    output.hints.emplace_back(
        "the program logs in with SASL, which the simulated brokers lack. Set its security.protocol to "
        "PLAINTEXT");
  output.refused_addresses.assign(attempts.refused_addresses.begin(), attempts.refused_addresses.end());
  if (!output.refused_addresses.empty()) {
    output.hints.emplace_back(
        "a program reaches only the simulated brokers and its routes' targets. If it needs a database, give "
        "it an "
        "embedded one in $TARRY_DATA, or test it in real time with `tarry-sim serve`");
  }
}

/// The check `exit` says this itself, if it is applied.
void add_first_exit(const Scenario& scenario, RunOutput& output) {
  const std::vector<std::string>& checks = scenario.expect.checks;
  if (checks.empty() || std::ranges::count(checks, "exit") > 0) return;
  for (const props::Event& event : output.history) {
    const auto* change = std::get_if<props::InstanceChanged>(&event);
    if (change == nullptr || change->state != props::InstanceChanged::State::failed) continue;
    output.hints.push_back(fmt::format("at {}, instance {} {}", props::format_instant(change->t),
                                       change->instance, change->detail));
    return;
  }
}

}  // namespace

void add_hints(SimulatedTestbed& testbed, RunOutput& output) {
  const Scenario& scenario = testbed.scenario();
  if (scenario.subject == engine_subject) return;
  add_first_exit(scenario, output);
  add_stray_activity(testbed.recorder().stray_activity(), output.hints);
  const auto* driver = dynamic_cast<const ProgramDriver*>(&testbed.driver());
  if (driver == nullptr) return;
  add_network_attempts(*driver, scenario, output);
  if (!traced::can_fix_addresses()) {
    output.warning =
        "address randomisation cannot be turned off here, so a seed may not replay. In Docker, add "
        "--security-opt seccomp=unconfined";
  }
}

}  // namespace tarry::sim
