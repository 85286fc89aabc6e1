#include "sim/explore/run_cost.hpp"

#include <algorithm>

#include "sim/scenario/engine_settings.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

// Milliseconds on one core, fitted to 1,300 runs of the engine.
constexpr double cost_of_run = 6;
constexpr double cost_of_clients = 13;
constexpr double cost_of_schedule_clients = 26;
constexpr double cost_of_idle_fetch = 0.005;
constexpr double cost_of_record = 0.07;
constexpr double cost_of_transaction = 0.12;
/// Beyond this many, a workload's records share their requests.
constexpr std::int64_t most_costly_records = 400;

Duration length_of_run(const Scenario& scenario) {
  Instant end{};
  for (const Fault& fault : scenario.faults) end = std::max(end, end_of(fault, scenario));
  // A scenario gains nothing by lacking the traffic that follows its faults, or it would check little.
  end += std::max<Duration>(wait_after_faults(scenario), 2min);
  for (const Workload& workload : scenario.workloads)
    end = std::max(end, workload.send_time(workload.records - 1) + workload.delay.value_or(DelayRange{}).max);
  return end;
}

/// How many Fetch requests of the route are under way at any time.
int fetches_in_flight(const Route& route, const Scenario& scenario, int instances) {
  const int partitions = final_partitions(scenario, route.from);
  const int for_cancels = std::min(partitions, instances) * std::min(partitions - 1, scenario.brokers);
  return std::min(partitions, instances * scenario.brokers) +
         (searches_all_partitions(route) ? for_cancels : 0);
}

double cost_of_records(const Route& route, const Scenario& scenario) {
  std::int64_t records = 0;
  for (const Workload& workload : scenario.workloads)
    records += workload.topic == route.from ? std::min(workload.records, most_costly_records) : 0;
  const bool has_transactions =
      route.schedule != Schedule::none || route.guarantee == Guarantee::exactly_once;
  // For the same reason as above, leaving out records saves nothing below what that traffic has.
  return static_cast<double>(std::max<std::int64_t>(records, 200)) *
         (cost_of_record + (has_transactions ? cost_of_transaction : 0));
}

}  // namespace

double estimated_run_cost(const Scenario& scenario) {
  const int instances =
      scenario.instances + static_cast<int>(std::ranges::count(scenario.faults, "join", &Fault::kind));
  const Duration fetch_wait = consumer_fetch_wait(scenario.config.kafka, buffer_memory(scenario));
  const auto fetch_rounds =
      static_cast<double>(length_of_run(scenario) / std::max<Duration>(fetch_wait, 1ms));
  double cost = cost_of_run;
  for (const Route& route : scenario.config.routes) {
    cost += instances * (cost_of_clients + (route.schedule == Schedule::none ? 0 : cost_of_schedule_clients));
    cost += fetch_rounds * fetches_in_flight(route, scenario, instances) * cost_of_idle_fetch;
    cost += cost_of_records(route, scenario);
  }
  return cost;
}

}  // namespace tarry::sim
