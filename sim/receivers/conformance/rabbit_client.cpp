#include "sim/receivers/conformance/rabbit_client.hpp"

#include <amqp_tcp_socket.h>

#include <array>
#include <stdexcept>

namespace tarry::sim::receivers {
namespace {

constexpr amqp_channel_t channel = 1;

void require(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type != AMQP_RESPONSE_NORMAL) throw std::runtime_error{"RabbitMQ refused a request"};
}

}  // namespace

RabbitClient::RabbitClient(int port) {
  if (amqp_socket_open(amqp_tcp_socket_new(state_.get()), "127.0.0.1", port) != AMQP_STATUS_OK) {
    throw std::runtime_error{"cannot connect to RabbitMQ"};
  }
  require(
      amqp_login(state_.get(), "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN, "guest", "guest"));
  amqp_channel_open(state_.get(), channel);
  check();
}

void RabbitClient::declare(const std::string& name, bool full) {
  std::array limits{
      amqp_table_entry_t{bytes_of("x-max-length"), {AMQP_FIELD_KIND_I32, {.i32 = 0}}},
      amqp_table_entry_t{bytes_of("x-overflow"),
                         {AMQP_FIELD_KIND_UTF8, {.bytes = bytes_of("reject-publish")}}},
  };
  amqp_queue_declare(state_.get(), channel, bytes_of(name), 0, /*durable=*/1, 0, 0,
                     {full ? 2 : 0, limits.data()});
  check();
  amqp_exchange_declare(state_.get(), channel, bytes_of(name), bytes_of("topic"), 0, /*durable=*/1, 0, 0, {});
  check();
}

void RabbitClient::bind(const std::string& name, bool bound) {
  if (bound) amqp_queue_bind(state_.get(), channel, bytes_of(name), bytes_of(name), bytes_of("#"), {});
  if (!bound) amqp_queue_unbind(state_.get(), channel, bytes_of(name), bytes_of(name), bytes_of("#"), {});
  check();
}

std::optional<RabbitClient::QueuedMessage> RabbitClient::take(const std::string& name) {
  amqp_maybe_release_buffers(state_.get());
  const amqp_rpc_reply_t reply = amqp_basic_get(state_.get(), channel, bytes_of(name), /*no_ack=*/1);
  require(reply);
  if (reply.reply.id != AMQP_BASIC_GET_OK_METHOD) return std::nullopt;
  std::string routing_key{text_of(static_cast<amqp_basic_get_ok_t*>(reply.reply.decoded)->routing_key)};
  amqp_message_t message{};
  require(amqp_read_message(state_.get(), channel, &message, 0));
  const Handle<amqp_message_t, amqp_destroy_message> owner{&message};
  const amqp_table_t& table = message.properties.headers;
  std::vector<std::string> header_names;
  for (const amqp_table_entry_t& entry :
       std::span{table.entries, static_cast<std::size_t>(table.num_entries)})
    header_names.emplace_back(text_of(entry.key));
  return QueuedMessage{to_arrival(message.properties, std::string{text_of(message.body)}),
                       std::move(routing_key), message.properties.delivery_mode == AMQP_DELIVERY_PERSISTENT,
                       std::move(header_names)};
}

void RabbitClient::check() const { require(amqp_get_rpc_reply(state_.get())); }

}  // namespace tarry::sim::receivers
