#pragma once

#include "sim/receivers/amqp.hpp"
#include "sim/receivers/http.hpp"
#include "sim/scenario/scenario.hpp"

// A peer has several ways to show each mode of a `sink-fail`, and the seed picks one for each attempt. With
// no fault it accepts the record.
namespace tarry::sim {

receivers::AmqpResponse amqp_response(const Fault* fault, Random& random);
receivers::HttpResponse http_response(const Fault* fault, Random& random);

}  // namespace tarry::sim
