#include "sim/runtime/socket.hpp"

#include <poll.h>

#include <algorithm>
#include <utility>

#include "sim/runtime/network.hpp"

namespace tarry::sim {

void Socket::bind(Port port) { port_ = port == Port{} ? network_->free_port() : port; }

void Socket::listen(bool is_public) {
  state_ = State::listening;
  network_->add_listener(*this, is_public);
}

Socket* Socket::accept() {
  if (backlog_.empty()) return nullptr;
  Socket* accepted = backlog_.front();
  backlog_.erase(backlog_.begin());
  return accepted;
}

void Socket::connect(Port port) {
  Socket& server = network_->open(nullptr);
  pair(*this, server);
  state_ = State::connecting;
  port_ = server.port_ = port;
  client_ = server.client_ = owner_;
  const Socket* listener = network_->listener(port, *owner_);
  remote_ = server.remote_ = listener == nullptr || listener->owner_ != owner_;
  transmit(Segment::Kind::open);
}

void Socket::pair(Socket& one, Socket& other) {
  one.peer_ = &other;
  other.peer_ = &one;
  one.state_ = other.state_ = State::connected;
}

bool Socket::send(std::string bytes) {
  if (state_ != State::connected || peer_closed_) return false;
  if (remote_) network_->observe(*this, bytes);
  transmit(Segment::Kind::data, std::move(bytes));
  return true;
}

void Socket::consume(std::size_t size) {
  consumed_ += size;
  if (consumed_ < inbox_.size()) return;
  inbox_.clear();
  consumed_ = 0;
}

void Socket::close() {
  const State was = std::exchange(state_, State::closed);
  if (was == State::closed) return;
  if (was == State::listening) network_->remove_listener(*this);
  for (Socket* waiting : std::exchange(backlog_, {})) waiting->close();
  inbox_ = std::string{};
  consumed_ = 0;
  if (peer_ != nullptr) {
    // Nobody is left to send again what a cut link has swallowed.
    if (link_is_cut()) peer_->incoming_.clear();
    transmit(Segment::Kind::close);
  }
  notify();
}

short Socket::readiness() const {
  if (closed()) return POLLNVAL;
  if (refused_) return POLLIN | POLLOUT | POLLERR | POLLHUP;
  int events = state_ == State::connected ? POLLOUT : 0;
  if (consumed_ < inbox_.size() || !backlog_.empty()) events |= POLLIN;
  // Every close is a hang-up, as after a reset. A plain end of input would go unnoticed by the mock while it
  // holds a JoinGroup, and it would then abort when that member came back.
  if (peer_closed_) events |= POLLIN | POLLHUP;
  return static_cast<short>(events);
}

void Socket::watch() {
  Fiber* fiber = FiberScheduler::running();
  if (std::ranges::find(watchers_, fiber) == watchers_.end()) watchers_.push_back(fiber);
}

void Socket::await(Instant deadline) {
  watch();
  network_->await_watched(deadline);
}

void Socket::retransmit() {
  if (incoming_.empty()) return;
  FiberScheduler& scheduler = network_->scheduler();
  scheduler.set_timer(scheduler.now() + network_->draw_latency(*client_), *this, 0);
}

void Socket::transmit(Segment::Kind kind, std::string bytes) {
  if (!remote_) {
    peer_->arrive(kind, std::move(bytes));
    return;
  }
  FiberScheduler& scheduler = network_->scheduler();
  Instant arrives = scheduler.now() + network_->draw_latency(*client_);
  if (!peer_->incoming_.empty()) arrives = std::max(arrives, peer_->incoming_.back().arrives);
  peer_->incoming_.push_back({arrives, kind, std::move(bytes)});
  scheduler.set_timer(arrives, *peer_, 0);
}

void Socket::on_timer(std::uint64_t /*token*/) {
  while (!incoming_.empty() && incoming_.front().arrives <= network_->scheduler().now() && !link_is_cut()) {
    Segment segment = std::move(incoming_.front());
    incoming_.pop_front();
    arrive(segment.kind, std::move(segment.bytes));
  }
}

void Socket::arrive(Segment::Kind kind, std::string bytes) {
  if (closed()) return;
  switch (kind) {
    case Segment::Kind::open:
      arrive_at_listener();
      break;
    case Segment::Kind::accepted:
      state_ = State::connected;
      break;
    case Segment::Kind::refused:
      refused_ = peer_closed_ = true;
      break;
    case Segment::Kind::data:
      if (inbox_.empty()) inbox_.swap(bytes);
      inbox_ += bytes;
      break;
    case Segment::Kind::close:
      peer_closed_ = true;
      break;
  }
  notify();
}

void Socket::arrive_at_listener() {
  Socket* listener = network_->listener(port_, *client_);
  if (listener == nullptr) {
    state_ = State::closed;
    transmit(Segment::Kind::refused);
    return;
  }
  owner_ = listener->owner_;
  listener->backlog_.push_back(this);
  listener->notify();
  transmit(Segment::Kind::accepted);
}

bool Socket::link_is_cut() const { return remote_ && network_->is_cut({client_->host, port_}); }

void Socket::notify() {
  for (Fiber* fiber : watchers_) {
    if (fiber->polling) network_->scheduler().wake(*fiber);
  }
}

}  // namespace tarry::sim
