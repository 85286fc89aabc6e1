#include "engine/sinks/amqp/connection.hpp"

#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#include <fmt/core.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "engine/os/clocks.hpp"
#include "engine/sinks/amqp/url.hpp"
#include "engine/sinks/encoding_error.hpp"
#include "engine/sinks/escape.hpp"

namespace tarry::sinks::amqp {
namespace {

using namespace std::chrono_literals;

constexpr Duration close_timeout = 1s;

timeval to_timeval(Duration length) {
  length = std::max<Duration>(length, 1ms);
  return {.tv_sec = length / 1s, .tv_usec = (length % 1s).count()};
}

amqp_table_entry_t true_entry(std::string_view name) {
  return {bytes_of(name), {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}};
}

amqp_table_entry_t table_entry(std::string_view name, const Bytes& value) {
  if (!value) return {bytes_of(name), {AMQP_FIELD_KIND_VOID, {}}};
  const std::uint8_t kind = is_utf8(*value) ? AMQP_FIELD_KIND_UTF8 : AMQP_FIELD_KIND_BYTES;
  return {bytes_of(name), {kind, {.bytes = bytes_of(*value)}}};
}

amqp_table_t table_of(auto& entries) { return {static_cast<int>(entries.size()), entries.data()}; }

}  // namespace

Connection::Connection(const Route& route) : content_type_{route.amqp.content_type} {
  const Url url{route.to};
  const SteadyTime deadline = os::read_clocks().steady + route.timeout;
  amqp_socket_t* socket =
      url.ssl != 0 ? make_tls_socket(route.tls, url.host) : amqp_tcp_socket_new(state_.get());
  if (socket == nullptr) check(AMQP_STATUS_NO_MEMORY);
  timeval time_left = to_timeval(route.timeout);
  check(amqp_socket_open_noblock(socket, url.host, url.port, &time_left));
  time_left = to_timeval(deadline - os::read_clocks().steady);
  check(amqp_set_handshake_timeout(state_.get(), &time_left));

  std::array capabilities{true_entry("connection.blocked"), true_entry("publisher_confirms"),
                          true_entry("basic.nack"), true_entry("authentication_failure_close")};
  const Bytes name = "tarry." + route.name;
  std::array properties{table_entry("connection_name", name),
                        amqp_table_entry_t{bytes_of("capabilities"),
                                           {AMQP_FIELD_KIND_TABLE, {.table = table_of(capabilities)}}}};
  const amqp_table_t client_properties = table_of(properties);
  // A connection is closed after two missed heartbeats, which makes about one `timeout` of silence.
  const auto heartbeat = static_cast<int>(std::chrono::ceil<std::chrono::seconds>(route.timeout / 2).count());
  const amqp_rpc_reply_t reply = amqp_login_with_properties(
      state_.get(), *url.vhost != '\0' ? url.vhost : AMQP_DEFAULT_VHOST, AMQP_DEFAULT_MAX_CHANNELS,
      AMQP_DEFAULT_FRAME_SIZE, heartbeat, &client_properties, AMQP_SASL_METHOD_PLAIN, url.user, url.password);
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  if (reply.reply_type == AMQP_RESPONSE_LIBRARY_EXCEPTION) check(reply.library_error);
  if (reply.reply.id != AMQP_CONNECTION_CLOSE_METHOD) check(AMQP_STATUS_WRONG_METHOD);
  const auto& cause = *static_cast<amqp_connection_close_t*>(reply.reply.decoded);
  const std::string text{view(cause.reply_text)};
  if (cause.reply_code == AMQP_ACCESS_REFUSED || cause.reply_code == AMQP_NOT_ALLOWED)
    throw LoginRefused{text};
  throw ConnectionError{text};
}

amqp_socket_t* Connection::make_tls_socket(const Tls& tls, const char* host) {
  amqp_socket_t* socket = amqp_ssl_socket_new(state_.get());
  if (socket == nullptr) check(AMQP_STATUS_SSL_ERROR);
  auto* context = static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket));
  // rabbitmq-c's check of the host name cannot handle IP addresses. So that check is turned off, and OpenSSL
  // checks the host while it verifies the certificate chain.
  amqp_ssl_socket_set_verify_peer(socket, 1);
  amqp_ssl_socket_set_verify_hostname(socket, 0);
  X509_VERIFY_PARAM* verification = SSL_CTX_get0_param(context);
  if (X509_VERIFY_PARAM_set1_ip_asc(verification, host) != 1 &&
      X509_VERIFY_PARAM_set1_host(verification, host, 0) != 1)
    check(AMQP_STATUS_SSL_ERROR);
  if (tls.ca.empty()) SSL_CTX_set_default_verify_paths(context);
  if (!tls.ca.empty() && amqp_ssl_socket_set_cacert(socket, tls.ca.c_str()) != AMQP_STATUS_OK) {
    throw ConnectionError{"there is no certificate in " + tls.ca};
  }
  if (!tls.certificate.empty() &&
      amqp_ssl_socket_set_key(socket, tls.certificate.c_str(), tls.key.c_str()) != AMQP_STATUS_OK) {
    throw ConnectionError{
        fmt::format("{} and {} are not a certificate and its key", tls.certificate, tls.key)};
  }
  return socket;
}

bool Connection::is_writable() const {
  pollfd socket{descriptor(), POLLOUT, 0};
  return poll(&socket, 1, 0) > 0;
}

std::optional<amqp_frame_t> Connection::receive() {
  amqp_maybe_release_buffers(state_.get());
  amqp_frame_t frame{};
  const timeval at_once{};
  const int status = amqp_simple_wait_frame_noblock(state_.get(), &frame, &at_once);
  if (status == AMQP_STATUS_TIMEOUT) return std::nullopt;
  check(status);
  return frame;
}

void Connection::publish(amqp_channel_t channel, const Message& message) {
  // All properties must fit in one frame. The frame and the fixed properties take 32 bytes. Each header takes
  // another 6 for its two lengths and its type.
  std::size_t size = 32 + message.id.size();
  std::vector<amqp_table_entry_t> headers;
  headers.reserve(message.headers.size());
  for (const auto& [name, value] : message.headers) {
    headers.push_back(table_entry(name, value));
    size += 6 + name.size() + (value ? value->size() : 0);
  }
  if (const int limit = amqp_get_frame_max(state_.get()); std::cmp_greater(size, limit)) {
    throw EncodingError{
        fmt::format("its key and headers take {} bytes, and must fit an AMQP frame of {}", size, limit)};
  }
  amqp_basic_properties_t properties{};
  properties._flags = AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_MESSAGE_ID_FLAG | AMQP_BASIC_HEADERS_FLAG;
  properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
  if (!content_type_.empty()) properties._flags |= AMQP_BASIC_CONTENT_TYPE_FLAG;
  properties.content_type = bytes_of(content_type_);
  properties.message_id = bytes_of(message.id);
  properties.headers = table_of(headers);
  const BytesView body = message.send.record->value();
  check(amqp_basic_publish(state_.get(), channel, bytes_of(message.exchange), bytes_of(message.routing_key),
                           /*mandatory=*/1, /*immediate=*/0, &properties,
                           body ? bytes_of(*body) : amqp_empty_bytes));
}

void Connection::close() {
  const timeval timeout = to_timeval(close_timeout);
  check(amqp_set_rpc_timeout(state_.get(), &timeout));
  if (is_writable()) amqp_connection_close(state_.get(), AMQP_REPLY_SUCCESS);
}

void Connection::check(int status) {
  if (status < 0) throw ConnectionError{amqp_error_string2(status)};
}

}  // namespace tarry::sinks::amqp
