#pragma once

#include "tarry/config.hpp"

namespace tarry::sinks::amqp {

/// Checks the URL, the exchange and the routing key of a route with a RabbitMQ target, without connecting.
/// Throws ConfigError. Its message never quotes the URL, which may hold a password.
void check_target(const Route& route);

}  // namespace tarry::sinks::amqp
