#include "engine/core/group/revocation.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/checkpoint.hpp"

namespace tarry::core {

Revocation::Revocation(const Timeouts& timeouts, SteadyTime now) : timeouts_{timeouts} {
  restart_timeouts(now);
}

void Revocation::on_more_partitions(SteadyTime now) {
  if (!cancel_sends_at_) cancel_sends_at_ = now;
}

void Revocation::restart_timeouts(SteadyTime now) {
  cancel_sends_at_ = now + timeouts_.cancel_sends_after;
  abandon_at_ = now + timeouts_.abandon_after;
}

void Revocation::on_expelled(SteadyTime now) {
  cancel_sends_at_ = now;
  abandon_at_ = now;
  drain_heartbeat_at_ = {};
  extensions_left_ = 0;
  expelled_ = true;
}

bool Revocation::take_drain_heartbeat(SteadyTime now) {
  if (now < drain_heartbeat_at_) return false;
  drain_heartbeat_at_ = now + drain_heartbeat_interval;
  return true;
}

bool Revocation::take_cancel_sends(SteadyTime now) {
  if (!cancel_sends_at_ || now < *cancel_sends_at_) return false;
  cancel_sends_at_.reset();
  return true;
}

bool Revocation::has_timed_out(SteadyTime now) {
  if (now >= abandon_at_ && std::exchange(rejoined_, false) && extensions_left_ > 0) {
    --extensions_left_;
    abandon_at_ = now + timeouts_.abandon_after;
  }
  return now >= abandon_at_;
}

SteadyTime Revocation::next_deadline() const {
  return std::min({drain_heartbeat_at_, cancel_sends_at_.value_or(SteadyTime::max()), abandon_at_});
}

}  // namespace tarry::core
