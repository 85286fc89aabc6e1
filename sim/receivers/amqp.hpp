#pragma once

#include "sim/receivers/receiver.hpp"

namespace tarry::sim::receivers {

/// What the broker does with one message.
struct AmqpResponse {
  enum class Kind : std::uint8_t {
    enqueue,
    nack,           ///< Its queue is full.
    unroutable,     ///< No queue is bound. It is confirmed, and first returned if it is mandatory.
    no_exchange,    ///< The channel is closed with 404.
    too_large,      ///< The channel is closed with 406.
    shut_down,      ///< The connection is closed with 320.
    never_confirm,  ///< Its queue does not answer.
    go_silent,      ///< Not even heartbeats come on this connection any more.
    block,          ///< An alarm: nothing is read until `until`, and then it is asked about again.
    enqueue_and_hang_up,
    enqueue_and_crash,  ///< The same, but the confirms that were due are lost too.
  };

  Kind kind = Kind::enqueue;
  Instant until{};
};

/// As much of RabbitMQ as a publisher meets. Its confirms come in bulk or out of order, by `random`, which
/// must outlive it.
Port open_amqp_receiver(const std::function<AmqpResponse(const Arrival&)>& react, const Accept& accept,
                        Random& random);

}  // namespace tarry::sim::receivers
