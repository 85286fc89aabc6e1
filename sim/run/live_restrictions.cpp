// Refuses the scenarios that a live run could not carry out or could not observe.

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "sim/faults/registry.hpp"
#include "sim/run/live_run.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

void check_fault(const Fault& fault, const LiveOptions& options) {
  if (!can_inject_live(fault.kind)) {
    throw ConfigError{fmt::format("the fault \"{}\" cannot be injected on a real cluster", fault.kind)};
  }
  const bool stops_brokers =
      fault.kind == "broker-restart" || (fault.kind == "rolling-restart" && fault.of == NodeKind::brokers);
  if (stops_brokers && options.broker_command.empty()) {
    throw ConfigError{
        fmt::format("the fault \"{}\" cannot be injected without --broker-command", fault.kind)};
  }
  if (!fault.failover) {
    throw ConfigError{R"(the fault "broker-restart" cannot have failover = false on a real cluster)"};
  }
}

/// A live run learns of deliveries by reading topics, so each topic that a route writes must be its alone.
void check_routes(const std::vector<Route>& routes) {
  std::set<std::string> written;
  for (const Route& route : routes) {
    if (!targets_kafka(route)) {
      throw ConfigError{fmt::format("the route {} cannot run live, as its target is not a topic",
                                    quoted_for_message(route.name))};
    }
    const std::vector topics = route_topics(route);
    for (const std::string& topic : std::span{topics}.subspan(1)) {  // The first is the source.
      if (written.insert(topic).second && std::ranges::count(routes, topic, &Route::from) == 0) continue;
      throw ConfigError{fmt::format("routes that share or pass on the topic {} cannot run live",
                                    quoted_for_message(topic))};
    }
  }
}

}  // namespace

void check_can_run_live(const Scenario& scenario, const LiveOptions& options) {
  if (scenario.command) throw ConfigError{"a program cannot run live; point it at `tarry-sim serve` instead"};
  if (scenario.expect.command) throw ConfigError{"a live run keeps no topics for an `expect.command`"};
  if (scenario.subject != "tarry") {
    throw ConfigError{fmt::format("the subject {} cannot run live; only tarry can", scenario.subject)};
  }
  for (const Fault& fault : scenario.faults) check_fault(fault, options);
  if (std::ranges::count(scenario.workloads, ProducerKind::tarry, &Workload::producer) > 0) {
    throw ConfigError{
        R"(a workload with producer = "tarry" cannot run live, where nothing sees the order of its appends)"};
  }
  for (const Topic& topic : scenario.topics) {
    if (topic == Topic{topic.name, topic.partitions}) continue;
    throw ConfigError{
        fmt::format("the topic {} cannot have settings of its own in a live run, which would not see what "
                    "they remove or refuse",
                    quoted_for_message(topic.name))};
  }
  check_routes(scenario.config.routes);
}

}  // namespace tarry::sim
