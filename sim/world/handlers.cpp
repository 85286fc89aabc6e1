#include "sim/world/handlers.hpp"

#include <algorithm>

#include "sim/runtime/simulation.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {
namespace {

Handlers* current = nullptr;

core::Record to_record(const Message& message) {
  return {
      .offset = {message.offset},
      .key = Bytes{message.key},
      .value = Bytes{message.value},
      .headers = {message.headers.begin(), message.headers.end()},
  };
}

}  // namespace

Handler handler_for(const Route& route) {
  return [name = route.name](const Message& message) { current->call(name, message); };
}

Handlers::Handlers(const Scenario& scenario, Ledger& ledger) : scenario_{&scenario}, ledger_{&ledger} {
  current = this;
}

Handlers::~Handlers() { current = nullptr; }

void Handlers::call(const std::string& route_name, const Message& message) {
  Simulation& simulation = Simulation::current();
  const Route& route = *std::ranges::find(scenario_->config.routes, route_name, &Route::name);
  const Instant started = simulation.now();
  simulation.sleep_for(handler_time(*scenario_, route));

  const core::Record record = to_record(message);
  std::optional<SinkFailure> failure;
  for (auto saboteur = saboteurs_.rbegin(); !failure && saboteur != saboteurs_.rend(); ++saboteur) {
    failure = (*saboteur)(route, record);
  }
  if (!failure || failure == SinkFailure::ack_lost) ledger_->handled(route, record, message.id(), started);
  if (!failure) return;
  if (failure == SinkFailure::reject) throw Reject{"the handler refuses this record"};
  if (failure == SinkFailure::timeout) simulation.sleep_for(handler_timeout);
  throw std::runtime_error{"the handler failed"};
}

}  // namespace tarry::sim
