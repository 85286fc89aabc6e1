#pragma once

#include <cstdint>
#include <functional>

#include "sim/base/random.hpp"
#include "sim/receivers/receiver.hpp"

namespace tarry::sim::receivers {

/// What the fake RabbitMQ does with one published message.
struct AmqpResponse {
  enum class Kind : std::uint8_t {
    enqueue,        ///< Accepts the message and confirms it.
    nack,           ///< Refuses the message, as for a full queue.
    unroutable,     ///< No queue is bound. Returns the message if it is mandatory, and then confirms it.
    no_exchange,    ///< Closes the channel with the code 404.
    too_large,      ///< Closes the channel with the code 406.
    shut_down,      ///< Closes the connection with the code 320.
    never_confirm,  ///< Neither accepts nor confirms this message, as for a queue that does not answer.
    go_silent,      ///< Sends nothing more on this connection, not even heartbeats.
    /// A memory alarm. Reads nothing from the connection until `until`, and then asks again what to do.
    block,
    enqueue_and_hang_up,  ///< Accepts the message, confirms only the earlier ones, and drops the connection.
    enqueue_and_crash,    ///< Accepts the message, and drops the connection without any outstanding confirm.
  };

  Kind kind = Kind::enqueue;
  Instant until{};  ///< Only for `block`.
};

/// Starts a fake RabbitMQ in the current simulation, and returns its port. It has only what a publisher uses:
/// login, channels, publisher confirms and heartbeats. It asks `respond` what to do with each message.
///
/// `random` decides whether confirms come in bulk or out of order, and must outlive the simulation's run.
Port open_amqp_receiver(const std::function<AmqpResponse(const Arrival&)>& respond, const OnAccepted& accept,
                        Random& random);

}  // namespace tarry::sim::receivers
