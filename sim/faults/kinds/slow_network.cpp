// The fault "slow-network" raises the one-way latency of every connection.

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {

void inject_slow_network(ActiveFault& fault, SimulatedTestbed& testbed) {
  const Scenario& scenario = testbed.scenario();
  const Duration latency = fault.plan().latency;
  const Duration worst_latency = Network::with_max_jitter(latency);
  fault.note_kafka_outage();
  // A Kafka request can queue behind an earlier one, so it may take two round trips and time out.
  fault.effects().may_lose_acks = 4 * latency >= client_timeouts(scenario.config.kafka).request;
  for (const Route& route : scenario.config.routes) {
    // A send to a URL can time out at two round trips as well. A request may have to connect first, and an
    // AMQP heartbeat has only half of the timeout to spare.
    if (!targets_url(route) || 4 * worst_latency < route.timeout) continue;
    fault.effects().cuts_off_receivers = true;
    fault.effects().routes_with_lost_acks.insert(route.name);
  }
  fault.effects().max_transit_time = worst_latency;
  fault.took_effect = latency > scenario.latency;
  testbed.network().add_latency(latency);
  fault.heal = [&testbed, latency] { testbed.network().remove_latency(latency); };
}

}  // namespace tarry::sim
