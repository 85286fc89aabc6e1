#include "sim/recorder/receivers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "sim/base/fake_handler.hpp"
#include "sim/recorder/failed_attempt.hpp"
#include "sim/recorder/fault_responses.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/workload/payload.hpp"

namespace tarry::sim {
namespace {

Record to_record(const Message& message) {
  return {
      .key = Bytes{message.key},
      .value = Bytes{message.value},
      .headers = {message.headers.begin(), message.headers.end()},
  };
}

/// The part of a delivery id before its "@". Empty for an id that a program has made up in its own way.
std::optional<std::string> source_of(const receivers::Arrival& arrival, const Route& route) {
  if (!arrival.id.starts_with(route.from + '/')) return std::nullopt;
  return arrival.id.substr(0, arrival.id.rfind('@'));
}

std::vector<props::RecordId> ids_in(const receivers::Arrival& arrival) {
  const std::vector<props::RecordId> ids = ids_in(arrival.record);
  return ids.empty() ? ids_in(Record{.value = arrival.envelope}) : ids;
}

std::optional<Instant> due_time_of(const receivers::Arrival& arrival) {
  const std::size_t at = arrival.id.rfind('@');
  const std::int64_t due_ms = at == std::string::npos ? 0 : std::strtoll(&arrival.id[at + 1], nullptr, 10);
  if (due_ms == 0) return std::nullopt;
  return std::chrono::milliseconds{due_ms} - wall_clock_at_start;
}

void note_effects(const receivers::HttpResponse& response, props::AttemptFailed& event) {
  event.says_not_now = response.status == 401 || response.status == 403 || response.status == 429;
}

void note_effects(const receivers::AmqpResponse& response, props::AttemptFailed& event) {
  using enum receivers::AmqpResponse::Kind;
  event.breaks_connection =
      response.kind != nack && response.kind != unroutable && response.kind != never_confirm;
  event.says_not_now = response.kind == block;
  if (response.kind == block) event.until = response.until;
}

}  // namespace

Receivers::Receivers(const Scenario& scenario, HistoryRecorder& recorder)
    : scenario_{&scenario}, recorder_{&recorder} {
  set_fake_handler(
      [this](const std::string& route_name, const Message& message) { call_handler(route_name, message); });
}

Receivers::~Receivers() { set_fake_handler({}); }

std::string Receivers::open_receiver(const Route& route) {
  Random& random = randoms_.emplace_back(Simulation::current().random("receiver " + route.name));
  const auto on_accept = [this, &route](const receivers::Arrival& arrival) {
    accept(route, arrival, std::nullopt);
  };
  const auto responder = [this, &route, &random](auto choose_response) {
    return [this, &route, &random, choose_response](const receivers::Arrival& arrival) {
      const Fault* fault = fault_for(route, arrival.record);
      const auto response = choose_response(fault, random);
      if (fault != nullptr) {
        props::AttemptFailed event = failed_attempt(*fault, route, *arrival.sender);
        note_effects(response, event);
        recorder_->failed(route, ids_in(arrival), source_of(arrival, route), std::move(event));
      }
      return response;
    };
  };
  const bool is_amqp = target_kind(route) == TargetKind::amqp;
  const Port port = is_amqp ? receivers::open_amqp_receiver(responder(amqp_response), on_accept, random)
                            : receivers::open_http_receiver(responder(http_response), on_accept);
  ports_.insert(port);
  return fmt::format("{}://127.0.0.1:{}/", is_amqp ? "amqp" : "http", static_cast<int>(port));
}

void Receivers::call_handler(const std::string& route_name, const Message& message) {
  Simulation& simulation = Simulation::current();
  const Route& route = *std::ranges::find(scenario_->config.routes, route_name, &Route::name);
  const Instant started = simulation.now();
  simulation.sleep_for(handler_time(*scenario_, route));

  const receivers::Arrival arrival{to_record(message), message.id(), &this_process()};
  const Fault* fault = fault_for(route, arrival.record);
  if (fault == nullptr || fault->mode == SinkFailure::ack_lost) accept(route, arrival, started);
  if (fault == nullptr) return;
  props::AttemptFailed event = failed_attempt(*fault, route, *arrival.sender);
  event.started = started;
  if (fault->mode == SinkFailure::timeout) event.until += handler_timeout;
  recorder_->failed(route, ids_in(arrival), source_of(arrival, route), std::move(event));
  if (fault->mode == SinkFailure::reject) throw Reject{"the handler refuses this record"};
  if (fault->mode == SinkFailure::timeout) simulation.sleep_for(handler_timeout);
  throw std::runtime_error{"the handler failed"};
}

const Fault* Receivers::fault_for(const Route& route, const Record& record) {
  for (const FaultHook& hook : fault_hooks_ | std::views::reverse) {
    if (const Fault* fault = hook(route, record)) return fault;
  }
  return nullptr;
}

void Receivers::accept(const Route& route, const receivers::Arrival& arrival,
                       std::optional<Instant> started) {
  if (scenario_->drops_repeats && !arrival.id.empty() && !accepted_.emplace(route.name, arrival.id).second)
    return;
  const std::optional<std::string> source = source_of(arrival, route);
  recorder_->received(route, arrival.record, ids_in(arrival),
                      {.instance = arrival.sender->host->instance,
                       .source = source,
                       .claimed_due = source ? due_time_of(arrival) : std::nullopt,
                       .started = started});
}

}  // namespace tarry::sim
