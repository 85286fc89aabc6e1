#include "props/checks/excuses/unrecorded_expulsions.hpp"

#include <algorithm>

namespace tarry::props {
namespace {

bool was_frozen_or_cut_off(const Expulsion& expulsion, const EventsByType& events) {
  using enum Unreachable::Cause;
  return std::ranges::any_of(
      events.between<Unreachable>(Instant::min(), expulsion.t), [&](const auto* outage) {
        return outage->instance == expulsion.instance && expulsion.t <= outage->until &&
               (outage->cause == frozen || outage->cause == cut_off);
      });
}

bool is_recorded_later(const Expulsion& expulsion, const Route& route, const EventsByType& events) {
  for (const InstanceChanged* change : events.between<InstanceChanged>(expulsion.t, never)) {
    if (change->instance != expulsion.instance) continue;
    if (change->state != InstanceChanged::State::expelled) return false;
    if (change->detail == route.name) return true;
  }
  return false;
}

}  // namespace

std::set<Expulsion> find_unrecorded_expulsions(const Route& route, const Ownership& ownership,
                                               const EventsByType& events) {
  std::set<Expulsion> found;
  for (const auto& [partition, periods] : ownership.periods) {
    for (const Ownership::Period& period : periods) {
      if (period.superseded == never || period.released != period.superseded) continue;
      const Expulsion expulsion{period.superseded, period.instance};
      if (was_frozen_or_cut_off(expulsion, events) && !is_recorded_later(expulsion, route, events))
        found.insert(expulsion);
    }
  }
  return found;
}

}  // namespace tarry::props
