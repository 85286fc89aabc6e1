#include "sim/runtime/loopback_bridge.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

namespace tarry::sim {
namespace {

constexpr int enabled = 1;

}  // namespace

LoopbackBridge::LoopbackBridge(Port first, int count) {
  for (int i = 0; i < count; ++i)
    listen_at(first == Port{} ? first : static_cast<Port>(static_cast<int>(first) + i));
}

LoopbackBridge::~LoopbackBridge() {
  for (const int listener : listeners_) close(listener);
  for (const Link& link : links_) close(link.descriptor);
}

void LoopbackBridge::listen_at(Port port) {
  const int listener =
      listeners_.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);
  setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
  sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener, generic, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, generic, &size) != 0)
    throw std::system_error{errno, std::generic_category(),
                            "cannot listen on port " + std::to_string(static_cast<int>(port))};
  ports_.push_back(Port{ntohs(address.sin_port)});
}

void LoopbackBridge::attach(Simulation& simulation, Process& clients) {
  simulation_ = &simulation;
  clients_ = &clients;
  start_ = std::chrono::steady_clock::now() - simulation.now();
  simulation.scheduler().set_pacer(*this);
}

Instant LoopbackBridge::wait_until(Instant deadline) {
  const auto now = [this] { return std::chrono::floor<Instant>(std::chrono::steady_clock::now() - start_); };
  std::vector<pollfd> watched;
  watched.reserve(listeners_.size() + links_.size());
  for (const int listener : listeners_) watched.push_back({listener, POLLIN, 0});
  for (const auto& [descriptor, socket] : links_) {
    const int events = (socket->is_connected() ? POLLIN : 0) | (socket->received().empty() ? 0 : POLLOUT);
    watched.push_back({descriptor, static_cast<short>(events), 0});
  }
  const auto left = std::chrono::nanoseconds{
      std::clamp<Duration>(deadline - now(), Duration::zero(), std::chrono::milliseconds{999})};
  const timespec timeout{0, left.count()};
  ppoll(watched.data(), watched.size(), &timeout, nullptr);
  return now();
}

void LoopbackBridge::exchange() {
  for (std::size_t i = 0; i < listeners_.size(); ++i) {
    const int descriptor = accept4(listeners_[i], nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor >= 0)
      links_.emplace_back(Link{descriptor, &simulation_->network().open(clients_)})
          .socket->connect(ports_[i]);
  }
  links_.remove_if([this](const Link& link) {
    if (relay(link)) return false;
    link.socket->close();
    close(link.descriptor);
    return true;
  });
}

bool LoopbackBridge::relay(const Link& link) {
  Socket& socket = *link.socket;
  if (const std::string_view waiting = socket.received(); !waiting.empty()) {
    const ssize_t sent = send(link.descriptor, waiting.data(), waiting.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) return false;
    socket.consume(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  if (!socket.is_connected()) return !socket.peer_closed() || !socket.received().empty();
  const ssize_t size = recv(link.descriptor, buffer_.data(), buffer_.size(), 0);
  if (size > 0) socket.send({buffer_.data(), static_cast<std::size_t>(size)});
  return size > 0 || (size < 0 && errno == EAGAIN);
}

}  // namespace tarry::sim
