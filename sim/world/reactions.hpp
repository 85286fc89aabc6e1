#pragma once

#include "sim/peers/amqp.hpp"
#include "sim/peers/http.hpp"
#include "sim/scenario/scenario.hpp"

// A peer has several ways to show each mode of a `sink-fail`, and the seed picks one for each attempt. With
// no fault it accepts the record.
namespace tarry::sim {

peers::AmqpReaction amqp_reaction(const Fault* fault, Random& random);
peers::HttpReaction http_reaction(const Fault* fault, Random& random);

}  // namespace tarry::sim
