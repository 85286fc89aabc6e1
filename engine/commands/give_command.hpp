#pragma once

#include "engine/commands/route_client.hpp"

namespace tarry::commands {

/// For `pause`, `resume`, `skip`, and `schedules cancel` and `fire`. Writes the command to the route's
/// command topic, and waits for the checkpoints to show its effect.
void give_command(RouteClient& client, const config::OperatorRequest& request);

}  // namespace tarry::commands
