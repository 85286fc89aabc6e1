#include "sim/run/temporary_topics.hpp"

#include <algorithm>

#include "sim/base/harness_error.hpp"
#include "sim/run/run_log.hpp"

namespace tarry::sim {

Scenario with_name_prefix(Scenario scenario, const std::string& prefix) {
  const auto rename = [&](std::string& name) { name = name.empty() ? name : prefix + name; };
  for (Topic& topic : scenario.topics) rename(topic.name);
  for (Workload& workload : scenario.workloads) rename(workload.topic);
  for (Fault& fault : scenario.faults) rename(fault.topic);
  for (Route& route : scenario.config.routes) {
    for (std::string* name : {&route.from, &route.to, &route.dead_letter, &route.group, &route.store}) {
      rename(*name);
    }
    std::ranges::for_each(route.targets, rename);
  }
  return scenario;
}

void TemporaryTopics::create() {
  const std::vector<Route>& routes = scenario_->config.routes;
  for (const Topic& topic : scenario_->topics) {
    // In a target, the broker's timestamp gives the time of the delivery.
    const bool is_source = std::ranges::count(routes, topic.name, &Route::from) > 0;
    Properties settings{{"message.timestamp.type", is_source ? "CreateTime" : "LogAppendTime"}};
    if (std::ranges::count(routes, topic.name, &Route::store) > 0)
      settings = {{"cleanup.policy", "compact"}, {"max.message.bytes", "16777216"}};
    admin_.create_topic(topic.name, topic.partitions, settings);
    created_.push_back(topic.name);
  }
}

TemporaryTopics::~TemporaryTopics() {
  if (created_.empty()) return;
  try {
    for (const Route& route : scenario_->config.routes) admin_.delete_group(route.group);
    for (const std::string& topic : created_) admin_.delete_topic(topic);
  } catch (const HarnessError& error) {
    log_error(error.what());
  }
}

}  // namespace tarry::sim
