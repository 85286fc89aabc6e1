#include "sim/cluster/connection.hpp"

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

constexpr std::size_t size_field = sizeof(std::int32_t);

void await_bytes(Socket& socket, std::size_t size) {
  while (socket.received().size() < size) {
    if (socket.closed() || socket.peer_closed()) throw HangUp{};
    socket.await();
  }
}

/// Waits for a whole frame, and gives what `decode` makes of it.
auto read_frame(Socket& socket, auto decode) {
  await_bytes(socket, size_field);
  const std::size_t size = protocol::Decoder{socket.received()}.read<std::uint32_t>();
  await_bytes(socket, size_field + size);
  auto decoded = decode(socket.received().substr(size_field, size));
  socket.consume(size_field + size);
  return decoded;
}

}  // namespace

Connection::Connection(BrokerId broker, Port port)
    : broker_{broker}, mock_{&Simulation::current().network().open(&this_process())} {
  mock_->connect(port);
}

Connection::Connection(BrokerId broker, Socket& client) : Connection{broker, client.port()} {
  client_ = &client;
}

// One with no client lasts as long as the cluster, and so beyond the end of the simulation.
Connection::~Connection() {
  if (client_ == nullptr) return;
  client_->close();
  mock_->close();
}

protocol::Request Connection::next_request() { return read_frame(*client_, protocol::Request::decode); }

void Connection::answer(const protocol::Request& request, const protocol::Reply& reply) {
  client_->send(protocol::frame_reply(request, reply));
}

protocol::Reply Connection::ask_mock(const protocol::Request& request) {
  mock_->send(request.encode());
  return read_frame(*mock_, [&](std::string_view frame) {
    return protocol::Reply{frame.substr(sizeof request.correlation)};
  });
}

void Connection::hang() {
  while (!client_->closed() && !client_->peer_closed()) client_->await();
  throw HangUp{};
}

}  // namespace tarry::sim
