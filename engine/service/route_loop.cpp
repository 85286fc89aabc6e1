#include "engine/service/route_loop.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/kafka/properties.hpp"

namespace tarry::service {
namespace {

using namespace std::chrono_literals;

// Polling keeps the assignment, and a step of the wall clock wakes nobody.
constexpr Duration longest_sleep = 1s;
constexpr Duration longest_sleep_unannounced =
    20ms;  // librdkafka announces neither a refusal nor the end of a leave.
// Everything is committed by then. Without a goodbye the group only takes longer to notice.
constexpr Duration longest_leave = 5s;

core::Now read_clocks() {
  return {std::chrono::floor<Duration>(std::chrono::system_clock::now()),
          std::chrono::floor<Duration>(std::chrono::steady_clock::now())};
}

core::Policy make_policy(const Route& route, const Properties& properties, std::size_t hold_bytes) {
  const kafka::Timeouts timeouts = kafka::timeouts(properties);
  return {
      .delay = route.delay,
      .ordering = route.ordering,
      .retry = route.retry,
      .pins_placement = route.ordering == Ordering::partition,
      .hold_bytes = hold_bytes,
      .recall_after = timeouts.session / 3,
      // Long enough for a join to end and for a silent request to time out.
      .give_up_after = timeouts.session + timeouts.request,
  };
}

}  // namespace

RouteLoop::RouteLoop(const Route& route, const Properties& properties, std::size_t max_buffered)
    : name_{route.name},
      forwarder_{make_policy(route, properties, max_buffered / 2)},
      sink_{route, properties, [this] { alarm_.ring(); }},
      source_{route, properties, max_buffered / 2, [this] { alarm_.ring(); }} {}

void RouteLoop::run() {
  for (;;) {
    const bool busy = step();
    if (phase_ == Phase::leaving && (source_.has_left() || now_.steady >= leave_by_)) return;
    if (!busy) alarm_.sleep(time_to_sleep());
  }
}

void RouteLoop::stop() {
  stop_requested_ = true;
  alarm_.ring();
}

bool RouteLoop::step() {
  now_ = read_clocks();
  if (const std::uint64_t joins = source_.joins(); std::exchange(joins_, joins) != joins) {
    forwarder_.rejoined();
  }
  if (phase_ == Phase::forwarding && stop_requested_) {
    phase_ = Phase::handing_over;
    source_.decline_assignments();
    forwarder_.stop(now_);
  }
  for (const auto& [ticket, acknowledged] : sink_.poll(now_.steady)) {
    if (acknowledged) {
      forwarder_.acknowledged(ticket);
    } else {
      forwarder_.failed(ticket, now_);
    }
  }
  // A Resume must be carried out before an update can take its partition away.
  act();

  std::optional<kafka::Source::Update> update = source_.poll(now_.steady);
  if (!update) return false;
  forwarder_.target_has(sink_.target_partitions());
  std::visit([this](auto& event) { on(event); }, *update);
  act();
  return true;
}

void RouteLoop::act() {
  for (;;) {
    forwarder_.hold_commits(source_.joining(now_.steady));
    std::optional<core::Action> action = forwarder_.next_action(now_);
    if (!action) return;
    std::visit([this](auto& what) { perform(what); }, *action);
  }
}

Duration RouteLoop::time_to_sleep() const {
  const Duration limit =
      sink_.recalling() || phase_ == Phase::leaving ? longest_sleep_unannounced : longest_sleep;
  return std::min(limit, forwarder_.time_to_next_action(read_clocks()).value_or(limit));
}

void RouteLoop::on(kafka::Source::Fetched& fetched) {
  if (fetched.log_restarted && phase_ == Phase::forwarding) {
    forwarder_.lost(std::array{fetched.partition});
    forwarder_.assigned(fetched.partition, std::nullopt);
  }
  forwarder_.fetched(fetched.partition, std::move(fetched.record), fetched.log_end, now_);
}

void RouteLoop::on(const kafka::Source::Assigned& assigned) {
  forwarder_.target_has(assigned.target_partitions);
  for (const auto& [id, start] : assigned.starts) forwarder_.assigned(id, start);
  if (!assigned.starts.empty()) spdlog::info("{}: took {} partitions", name_, assigned.starts.size());
}

void RouteLoop::on(const kafka::Source::Revoked& revoked) {
  spdlog::info("{}: handing over {} partitions", name_, revoked.partitions.size());
  forwarder_.revoked(revoked.partitions, now_);
}

void RouteLoop::on(const kafka::Source::Lost& lost) {
  spdlog::warn("{}: lost {} partitions; their next owner repeats what is uncommitted", name_,
               lost.partitions.size());
  forwarder_.lost(lost.partitions);
}

void RouteLoop::perform(core::Send& send) {
  const core::Ticket ticket = send.ticket;
  if (!sink_.send(std::move(send))) forwarder_.failed(ticket, now_);
}

void RouteLoop::perform(core::Release release) {
  if (!release.clean) spdlog::warn("{}: the hand-over did not finish; records may be repeated", name_);
  source_.release(now_.steady);
  if (phase_ != Phase::handing_over) return;
  phase_ = Phase::leaving;
  leave_by_ = now_.steady + longest_leave;
  source_.leave();
}

}  // namespace tarry::service
