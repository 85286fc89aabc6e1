#pragma once

#include "engine/commands/route_client.hpp"

namespace tarry::commands {

/// Prints the route's partitions, with their owners, their lag and their stuck records.
void print_status(RouteClient& client, const config::OperatorRequest& request);

}  // namespace tarry::commands
