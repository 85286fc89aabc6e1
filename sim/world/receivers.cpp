#include "sim/world/receivers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "engine/core/target.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/world/reactions.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {
namespace {

Receivers* current = nullptr;

core::Record to_record(const Message& message) {
  return {
      .key = Bytes{message.key},
      .value = Bytes{message.value},
      .headers = {message.headers.begin(), message.headers.end()},
  };
}

}  // namespace

Handler handler_for(const Route& route) {
  return [name = route.name](const Message& message) { current->call(name, message); };
}

Receivers::Receivers(const Scenario& scenario, Ledger& ledger) : scenario_{&scenario}, ledger_{&ledger} {
  current = this;
}

Receivers::~Receivers() { current = nullptr; }

std::string Receivers::open_peer(const Route& route) {
  Random& random = randoms_.emplace_back(Simulation::current().random("peer " + route.name));
  const auto take = [this, &route](const peers::Arrival& arrival) { accept(route, arrival, std::nullopt); };
  const auto by = [this, &route, &random](auto reaction_to) {
    return [this, &route, &random, reaction_to](const peers::Arrival& arrival) {
      return reaction_to(strike(route, arrival.record), random);
    };
  };
  const bool is_amqp = target_of(route) == Target::amqp;
  const Port port = is_amqp ? peers::open_amqp_peer(by(amqp_reaction), take, random)
                            : peers::open_http_peer(by(http_reaction), take);
  return fmt::format("{}://127.0.0.1:{}/", is_amqp ? "amqp" : "http", static_cast<int>(port));
}

void Receivers::call(const std::string& route_name, const Message& message) {
  Simulation& simulation = Simulation::current();
  const Route& route = *std::ranges::find(scenario_->config.routes, route_name, &Route::name);
  const Instant started = simulation.now();
  simulation.sleep_for(handler_time(*scenario_, route));

  const peers::Arrival arrival{to_record(message), message.id(), &this_process()};
  const Fault* fault = strike(route, arrival.record);
  if (fault == nullptr || fault->mode == SinkFailure::ack_lost) accept(route, arrival, started);
  if (fault == nullptr) return;
  if (fault->mode == SinkFailure::reject) throw Reject{"the handler refuses this record"};
  if (fault->mode == SinkFailure::timeout) simulation.sleep_for(handler_timeout);
  throw std::runtime_error{"the handler failed"};
}

const Fault* Receivers::strike(const Route& route, const core::Record& record) {
  for (const Saboteur& saboteur : saboteurs_ | std::views::reverse) {
    if (const Fault* fault = saboteur(route, record)) return fault;
  }
  return nullptr;
}

void Receivers::accept(const Route& route, const peers::Arrival& arrival, std::optional<Instant> started) {
  if (scenario_->drops_repeats && !seen_.emplace(route.name, arrival.id).second) return;
  ledger_->received(route, arrival.record,
                    {.instance = arrival.sender->host->instance, .source = arrival.id, .started = started});
}

}  // namespace tarry::sim
