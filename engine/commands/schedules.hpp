#pragma once

#include "engine/commands/route_client.hpp"

namespace tarry::commands {

void list_schedules(RouteClient& client, const config::OperatorRequest& request);

/// Writes a schedule to the route's source, as any producer could.
void add_schedule(RouteClient& client, const config::OperatorRequest& request);

}  // namespace tarry::commands
