#pragma once

#include "sim/receivers/amqp_wire.hpp"

// What an AMQP client does before it publishes. The receiver has no topology, so it agrees to everything.
namespace tarry::sim::receivers {

/// Sends `connection.start`, with the capabilities that a publisher looks for.
void send_greeting(AmqpWire& wire);

/// Answers a declaration, a binding or `basic.qos`. Throws HarnessError for any other method.
void answer_set_up(AmqpWire& wire, amqp_channel_t channel, const amqp_method_t& method);

}  // namespace tarry::sim::receivers
