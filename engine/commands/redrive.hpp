#pragma once

#include "engine/commands/route_client.hpp"

namespace tarry::commands {

/// Writes the route's dead letters to its source again. One transaction writes each batch and notes it in the
/// topic DEAD_LETTER.redriven, so no letter is sent twice.
void redrive_dead_letters(RouteClient& client, const config::OperatorRequest& request);

}  // namespace tarry::commands
