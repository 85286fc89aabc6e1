#pragma once

#include "tarry/config.hpp"

namespace tarry::sim {

/// Makes a route's group on a real cluster rebalance. An extra member that wants none of the route's
/// partitions joins the group and leaves again. Waits up to two minutes for the rebalance, and then throws
/// HarnessError.
void join_and_leave_group(const Route& route, const Properties& properties);

}  // namespace tarry::sim
