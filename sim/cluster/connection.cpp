#include "sim/cluster/connection.hpp"

#include <utility>

namespace tarry::sim {
namespace {

/// Kafka's `socket.request.max.bytes`.
constexpr std::size_t max_request_bytes = std::size_t{100} << 20U;

void await_bytes(Socket& socket, std::size_t size) {
  while (socket.received().size() < size) {
    if (socket.closed() || socket.peer_closed()) throw HangUp{};
    socket.await_more();
  }
}

std::size_t frame_length(const Socket& socket) {
  return protocol::Decoder{socket.received()}.read<std::uint32_t>();
}

}  // namespace

std::string_view await_frame(Socket& socket, std::size_t max_bytes) {
  await_bytes(socket, protocol::frame_length_bytes);
  const std::size_t length = frame_length(socket);
  if (length > max_bytes) throw protocol::MalformedMessage{"a request is too large"};
  await_bytes(socket, protocol::frame_length_bytes + length);
  return socket.received().substr(protocol::frame_length_bytes, length);
}

void consume_frame(Socket& socket) { socket.consume(protocol::frame_length_bytes + frame_length(socket)); }

protocol::Decoder Connection::await_request() {
  while (Brokers::now() < muted_until_) Simulation::current().scheduler().sleep_until(muted_until_);
  protocol::Decoder in{await_frame(*socket_, max_request_bytes)};
  header_ = protocol::RequestHeader::decode(in);
  caller_.client.client_id = header_.client_id;
  caller_.version = header_.version;
  return in;
}

void Connection::respond(std::string frame) {
  if (drops_response_) throw HangUp{};
  socket_->send(std::move(frame));
}

void Connection::await_close() {
  while (!socket_->closed() && !socket_->peer_closed()) socket_->await();
}

}  // namespace tarry::sim
