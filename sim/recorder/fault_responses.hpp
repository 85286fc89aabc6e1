#pragma once

#include "sim/receivers/amqp.hpp"
#include "sim/receivers/http.hpp"
#include "sim/scenario/scenario.hpp"

// Chooses how the fake RabbitMQ and the fake HTTP server respond to one send. `fault` is the `sink-fail` that
// affects the send. A real server can show each mode of failure in several ways, and `random` picks one of
// them. If `fault` is null, the response accepts the record.
namespace tarry::sim {

receivers::AmqpResponse amqp_response(const Fault* fault, Random& random);
receivers::HttpResponse http_response(const Fault* fault, Random& random);

}  // namespace tarry::sim
