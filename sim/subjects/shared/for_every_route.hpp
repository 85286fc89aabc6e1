#pragma once

#include <stop_token>

#include "tarry/sim.hpp"

namespace tarry::shared {

/// Forwards one route until a stop is requested.
using Forwarder = void (*)(const Properties& properties, const Route& route, const std::stop_token& stop);

/// A subject that runs the forwarder on one thread for each route. It refuses a target that is not Kafka.
sim::Subject for_every_route(Forwarder forwarder);

}  // namespace tarry::shared
