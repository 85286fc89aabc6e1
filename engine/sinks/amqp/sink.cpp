#include "engine/sinks/amqp/sink.hpp"

#include <algorithm>
#include <utility>

#include "engine/core/probe.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::amqp {

using core::Outcome;

Sink::Sink(const Route& route, Doorbell doorbell)
    : timeout_{route.timeout},
      most_remembered_{4 * static_cast<std::size_t>(route.amqp.window)},
      composer_{route},
      outbox_{std::move(doorbell)},
      courier_{route, outbox_} {}

void Sink::send(core::Send send, core::SteadyTime now) {
  const core::Ticket ticket = send.ticket;
  if (deadlines_.empty()) first_deadline_ = now + timeout_;
  deadlines_.emplace(ticket, now + timeout_);
  const bool confirmed = confirmed_late_.erase(ticket) > 0;
  if (confirmed) outbox_.post({ticket, Outcome::accepted});
  if (confirmed || overdue_.erase(ticket) > 0) {
    core::count(core::Probe::repeat_spared);
    return;
  }
  try {
    courier_.submit(composer_.compose(std::move(send)));
  } catch (const Unrepresentable& error) {
    outbox_.post({ticket, Outcome::refused, error.what()});
  }
}

std::vector<core::Result> Sink::poll(core::SteadyTime now) {
  std::vector<core::Result> results;
  for (core::Result& result : outbox_.take()) {
    if (deadlines_.erase(result.ticket) > 0) {
      results.push_back(std::move(result));
    } else if (overdue_.erase(result.ticket) > 0 && result.outcome == Outcome::accepted) {
      // No retry comes for one that was given up or handed over. Forgetting one costs a repeat at most.
      if (confirmed_late_.size() == most_remembered_) confirmed_late_.erase(confirmed_late_.begin());
      confirmed_late_.insert(result.ticket);
    }
  }
  if (!deadlines_.empty() && now >= first_deadline_) time_out(now, results);
  return results;
}

void Sink::time_out(core::SteadyTime now, std::vector<core::Result>& results) {
  courier_.watch(now);
  std::string reason = courier_.trouble();
  if (reason.empty()) reason = "the broker did not confirm it in time";
  const auto is_late = [&](const core::Ticket& ticket) { return deadlines_.at(ticket) <= now; };
  for (const core::Ticket& ticket : courier_.withdraw(is_late)) {
    results.push_back({ticket, Outcome::failed, reason});
    deadlines_.erase(ticket);
  }
  first_deadline_ = now + timeout_;
  std::erase_if(deadlines_, [&](const auto& send) {
    const auto& [ticket, deadline] = send;
    if (deadline > now) {
      first_deadline_ = std::min(first_deadline_, deadline);
      return false;
    }
    results.push_back({ticket, Outcome::failed, reason});
    overdue_.insert(ticket);
    return true;
  });
}

void Sink::recall() {
  for (const core::Ticket& ticket : courier_.withdraw([](const core::Ticket&) { return true; })) {
    outbox_.post({ticket, Outcome::returned});
  }
}

std::optional<Duration> Sink::time_to_poll(core::SteadyTime now) const {
  return deadlines_.empty() ? std::nullopt : std::optional{first_deadline_ - now};
}

}  // namespace tarry::sinks::amqp
