#include "engine/sinks/amqp/validate.hpp"

#include "engine/sinks/amqp/message.hpp"
#include "engine/sinks/amqp/url.hpp"

namespace tarry::sinks::amqp {

void check_target(const Route& route) {
  // Each constructor throws if its part of the route is invalid.
  const Url url{route.to};
  const MessageBuilder message_builder{route};
}

}  // namespace tarry::sinks::amqp
