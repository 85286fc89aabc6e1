#pragma once

#include <compare>
#include <set>

#include "props/checks/events_by_type.hpp"
#include "props/checks/excuses/ownership.hpp"

namespace tarry::props {

struct Expulsion {
  Instant t;
  int instance;

  auto operator<=>(const Expulsion&) const = default;
};

/// A history records an expulsion at the member's next request, which it may never make. This finds the
/// others: the group gave a partition to another instance while its owner was frozen or cut off.
std::set<Expulsion> find_unrecorded_expulsions(const Route& route, const Ownership& ownership,
                                               const EventsByType& events);

}  // namespace tarry::props
