#include "sim/runtime/traced/sockets.hpp"

#include <utility>

#include "sim/runtime/traced/name_server.hpp"
#include "sim/runtime/traced/tracer.hpp"

namespace tarry::sim::traced {
namespace {

constexpr std::size_t max_refused_addresses = 20;

sockaddr_in loopback(Port port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

bool is_loopback(const sockaddr_in& address) {
  const std::uint32_t host = ntohl(address.sin_addr.s_addr);
  return host == INADDR_ANY || host >> 24U == IN_LOOPBACKNET;
}

/// The simulated network gives the client's end of a connection no port, but a program may ask for one.
Port client_port(const Socket& socket) { return static_cast<Port>(32'768 + (socket.descriptor() % 28'000)); }

}  // namespace

long InternetSocket::bind(Port port) {
  port_ = port;
  return 0;
}

sockaddr_in InternetSocket::local_address() const { return loopback(port_); }

long InternetSocket::refuse_peer() {
  Tracer& tracer = program_->tracer();
  if (tracer.attempts.refused_addresses.size() < max_refused_addresses)
    tracer.attempts.refused_addresses.insert(describe_address(peer_, tracer.host_names));
  return -ECONNREFUSED;
}

TcpSocket::TcpSocket(Program& program, Socket* accepted)
    : InternetSocket{program},
      socket_{accepted != nullptr ? accepted : &Simulation::current().network().open(&program.process())} {
  if (accepted == nullptr) return;
  port_ = accepted->port();
  peer_ = loopback(client_port(*accepted));
}

TcpSocket::~TcpSocket() {
  if (is_listening_) program_->listening_ports.erase(program_->listening_ports.find(port_));
  socket_->close();
}

long TcpSocket::bind(Port port) {
  if (program_->listening_ports.contains(port)) return -EADDRINUSE;
  socket_->bind(port);
  return InternetSocket::bind(socket_->port());
}

long TcpSocket::connect(const sockaddr_in& address) {
  if (peer_.sin_port == 0) {
    const Port port{ntohs(address.sin_port)};
    const bool is_open =
        program_->tracer().open_ports.contains(port) || program_->listening_ports.contains(port);
    peer_ = address;
    if (!is_open || !is_loopback(address)) {
      const long error = refuse_peer();
      peer_ = {};
      return error;
    }
    program_->tracer().attempts.connected_ports.insert(port);
    port_ = client_port(*socket_);
    socket_->connect(port);
  }
  if (error() != 0) return -error();
  return socket_->readiness() != 0 ? 0 : -EINPROGRESS;
}

void TcpSocket::listen() {
  if (std::exchange(is_listening_, true)) return;
  if (port_ == Port{}) bind(port_);
  socket_->listen(/*is_public=*/false);
  program_->listening_ports.insert(port_);
}

std::shared_ptr<TcpSocket> TcpSocket::accept() {
  Socket* accepted = socket_->accept();
  if (accepted == nullptr) return nullptr;
  ++taken_;
  return std::make_shared<TcpSocket>(*program_, accepted);
}

// The simulated network has no half-closed connections. The peer learns of the end when both ways are shut.
void TcpSocket::shut_down(int how) {
  has_stopped_writing_ = has_stopped_writing_ || how != SHUT_RD;
  if (how == SHUT_RDWR || is_listening_) socket_->close();
}

int TcpSocket::readiness() {
  if (socket_->closed()) return POLLIN | POLLOUT | POLLHUP | POLLRDHUP;
  const int events = socket_->readiness();
  return socket_->peer_closed() && error() == 0 ? (events & ~POLLHUP) | POLLRDHUP : events;
}

long TcpSocket::read(std::string& bytes, std::size_t most, bool peek) {
  if (error() != 0) return -error();
  if (peer_.sin_port == 0) return -ENOTCONN;
  bytes = socket_->received().substr(0, most);
  if (bytes.empty()) return most == 0 || socket_->peer_closed() || socket_->closed() ? 0 : -EAGAIN;
  if (!peek) {
    socket_->consume(bytes.size());
    taken_ += bytes.size();
  }
  return std::ssize(bytes);
}

long TcpSocket::write(std::string_view bytes) {
  if (error() != 0) return -error();
  if (peer_.sin_port != 0 && (readiness() & POLLOUT) == 0) {
    ++refused_writes_;
    return -EAGAIN;
  }
  if (has_stopped_writing_ || !socket_->is_connected()) return -EPIPE;
  if (bytes.empty()) return 0;
  constexpr std::string_view tls_handshake = "\x16\x03";
  if (!std::exchange(has_written_, true) && bytes.starts_with(tls_handshake))
    program_->tracer().attempts.began_tls = true;
  // After a short write, an edge-triggered poller waits for the socket to drain. So no write is short.
  socket_->send(std::string{bytes});
  return std::ssize(bytes);
}

std::uint64_t TcpSocket::version() {
  const std::uint64_t arrived =
      taken_ + (is_listening_ ? static_cast<std::size_t>(readiness() & POLLIN) : socket_->received().size());
  return (arrived + refused_writes_) << 16U | static_cast<std::uint64_t>(readiness() & ~POLLIN);
}

long UdpSocket::connect(const sockaddr_in& address) {
  peer_ = address;
  return 0;
}

long UdpSocket::read(std::string& bytes, std::size_t most, bool peek) {
  if (answers_.empty()) return -EAGAIN;
  bytes = answers_.front().substr(0, most);
  if (!peek) answers_.pop_front();
  return std::ssize(bytes);
}

long UdpSocket::write(std::string_view bytes) {
  if (ntohs(peer_.sin_port) != name_server_port) {
    refuse_peer();
  } else if (std::string answer = answer_query(bytes, program_->tracer().host_names); !answer.empty()) {
    answers_.push_back(std::move(answer));
    changed();
  }
  return std::ssize(bytes);
}

}  // namespace tarry::sim::traced
