#include "sim/cluster/connection.hpp"

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

void await_bytes(Socket& socket, std::size_t size) {
  while (socket.received().size() < size) {
    if (socket.closed() || socket.peer_closed()) throw HangUp{};
    socket.await();
  }
}

/// Waits for a whole frame, and returns the result of calling `decode` on the bytes after the frame's length.
auto read_frame(Socket& socket, auto decode) {
  await_bytes(socket, protocol::frame_size_bytes);
  const std::size_t size = protocol::Decoder{socket.received()}.read<std::uint32_t>();
  await_bytes(socket, protocol::frame_size_bytes + size);
  auto decoded = decode(socket.received().substr(protocol::frame_size_bytes, size));
  socket.consume(protocol::frame_size_bytes + size);
  return decoded;
}

}  // namespace

Connection::Connection(BrokerId broker, Port port)
    : broker_{broker}, mock_socket_{&Simulation::current().network().open(&this_process())} {
  mock_socket_->connect(port);
}

Connection::Connection(BrokerId broker, Socket& client) : Connection{broker, client.port()} {
  client_socket_ = &client;
}

Connection::~Connection() {
  // A connection with no client is destroyed with the cluster, when the simulation and its sockets may be
  // gone.
  if (client_socket_ == nullptr) return;
  client_socket_->close();
  mock_socket_->close();
}

protocol::Request Connection::next_request() {
  return read_frame(*client_socket_, protocol::Request::decode);
}

void Connection::send_reply(const protocol::Request& request, const protocol::Reply& reply) {
  client_socket_->send(protocol::frame_reply(request, reply));
}

protocol::Reply Connection::send_to_mock(const protocol::Request& request) {
  mock_socket_->send(request.encode());
  return read_frame(*mock_socket_, [&](std::string_view frame) {
    return protocol::Reply{frame.substr(sizeof request.correlation_id)};
  });
}

void Connection::await_close() {
  while (!client_socket_->closed() && !client_socket_->peer_closed()) client_socket_->await();
}

}  // namespace tarry::sim
