#include "props/checks/excuses/unrecorded_expulsions.hpp"

#include <algorithm>

namespace tarry::props {
namespace {

bool ends_frozen_or_cut_off(const Ownership::Period& period, const EventsByType& events) {
  using enum Unreachable::Cause;
  return std::ranges::any_of(
      events.between<Unreachable>(Instant::min(), period.superseded), [&](const auto* outage) {
        return outage->instance == period.instance && period.superseded <= outage->until &&
               (outage->cause == frozen || outage->cause == cut_off);
      });
}

bool is_followed_by_expulsion(const Ownership::Period& period, const Route& route,
                              const EventsByType& events) {
  for (const InstanceChanged* change : events.between<InstanceChanged>(period.superseded, never)) {
    if (change->instance != period.instance) continue;
    if (change->state != InstanceChanged::State::expelled) return false;
    if (change->detail == route.name) return true;
  }
  return false;
}

}  // namespace

std::vector<const Ownership::Period*> find_unrecorded_expulsions(const Route& route,
                                                                 const Ownership& ownership,
                                                                 const EventsByType& events) {
  std::vector<const Ownership::Period*> found;
  for (const auto& [partition, periods] : ownership.periods) {
    for (std::size_t next = 1; next < periods.size(); ++next) {
      const Ownership::Period& period = periods[next - 1];
      const bool was_displaced =
          period.released == period.superseded && periods[next].instance != period.instance;
      if (was_displaced && ends_frozen_or_cut_off(period, events) &&
          !is_followed_by_expulsion(period, route, events))
        found.push_back(&period);
    }
  }
  return found;
}

}  // namespace tarry::props
