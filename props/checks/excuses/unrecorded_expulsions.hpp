#pragma once

#include <vector>

#include "props/checks/events_by_type.hpp"
#include "props/checks/excuses/ownership.hpp"

namespace tarry::props {

/// The periods of ownership that ended in an expulsion which the history lacks. A history records an
/// expulsion at the member's next request, and the member may stop before it makes one. The evidence is then
/// that the group gave the partition to another instance while its owner was frozen or cut off.
std::vector<const Ownership::Period*> find_unrecorded_expulsions(const Route& route,
                                                                 const Ownership& ownership,
                                                                 const EventsByType& events);

}  // namespace tarry::props
