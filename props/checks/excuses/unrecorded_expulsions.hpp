#pragma once

#include <vector>

#include "props/checks/events_by_type.hpp"
#include "props/checks/excuses/ownership.hpp"

namespace tarry::props {

/// A history records an expulsion at the member's next request, which it may never make. This finds the
/// periods that the others ended: the group gave the partition to another instance while its owner was frozen
/// or cut off.
std::vector<const Ownership::Period*> find_unrecorded_expulsions(const Route& route,
                                                                 const Ownership& ownership,
                                                                 const EventsByType& events);

}  // namespace tarry::props
