#include "sim/receivers/amqp_set_up.hpp"

#include <array>

#include "sim/base/harness_error.hpp"

namespace tarry::sim::receivers {
namespace {

template <typename Request>
void answer_unless_nowait(AmqpWire& wire, amqp_channel_t channel, const amqp_method_t& method,
                          amqp_method_number_t answer, auto arguments) {
  if (static_cast<const Request*>(method.decoded)->nowait == 0) wire.send(channel, answer, arguments);
}

}  // namespace

void send_greeting(AmqpWire& wire) {
  const amqp_field_value_t yes{AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}};
  std::array<amqp_table_entry_t, 3> capabilities{{{bytes_of("publisher_confirms"), yes},
                                                  {bytes_of("basic.nack"), yes},
                                                  {bytes_of("connection.blocked"), yes}}};
  amqp_table_entry_t properties{
      bytes_of("capabilities"),
      {AMQP_FIELD_KIND_TABLE, {.table = {capabilities.size(), capabilities.data()}}}};
  wire.send(0, AMQP_CONNECTION_START_METHOD,
            amqp_connection_start_t{0, 9, {1, &properties}, bytes_of("PLAIN"), bytes_of("en_US")});
}

void answer_set_up(AmqpWire& wire, amqp_channel_t channel, const amqp_method_t& method) {
  if (method.id == AMQP_EXCHANGE_DECLARE_METHOD) {
    answer_unless_nowait<amqp_exchange_declare_t>(wire, channel, method, AMQP_EXCHANGE_DECLARE_OK_METHOD,
                                                  amqp_exchange_declare_ok_t{});
  } else if (method.id == AMQP_QUEUE_DECLARE_METHOD) {
    const amqp_bytes_t name = static_cast<const amqp_queue_declare_t*>(method.decoded)->queue;
    answer_unless_nowait<amqp_queue_declare_t>(
        wire, channel, method, AMQP_QUEUE_DECLARE_OK_METHOD,
        amqp_queue_declare_ok_t{name.len > 0 ? name : bytes_of("amq.gen"), 0, 0});
  } else if (method.id == AMQP_QUEUE_BIND_METHOD) {
    answer_unless_nowait<amqp_queue_bind_t>(wire, channel, method, AMQP_QUEUE_BIND_OK_METHOD,
                                            amqp_queue_bind_ok_t{});
  } else if (method.id == AMQP_BASIC_QOS_METHOD) {
    wire.send(channel, AMQP_BASIC_QOS_OK_METHOD, amqp_basic_qos_ok_t{});
  } else {
    throw HarnessError{std::string{"the simulated RabbitMQ only takes what is published, and was sent "} +
                       amqp_method_name(method.id)};
  }
}

}  // namespace tarry::sim::receivers
