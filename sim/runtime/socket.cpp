#include "sim/runtime/socket.hpp"

#include <poll.h>

#include <algorithm>
#include <utility>

#include "sim/runtime/network.hpp"

namespace tarry::sim {

void Socket::bind(Port port) { port_ = port == Port{} ? network_->allocate_port() : port; }

void Socket::listen(bool is_public) {
  state_ = State::listening;
  network_->add_listener(*this, is_public);
}

Socket* Socket::accept() {
  if (accept_queue_.empty()) return nullptr;
  Socket* accepted = accept_queue_.front();
  accept_queue_.erase(accept_queue_.begin());
  return accepted;
}

void Socket::connect(Port port) {
  Socket& server = network_->open(nullptr);
  pair(*this, server);
  state_ = State::connecting;
  port_ = server.port_ = port;
  client_ = server.client_ = owner_;
  const Socket* listener = network_->find_listener(port, *owner_);
  is_remote_ = server.is_remote_ = listener == nullptr || listener->owner_ != owner_;
  if (is_remote_) capacity_ = network_->draw_capacity();
  transmit(Segment::Kind::open);
}

void Socket::pair(Socket& one, Socket& other) {
  one.peer_ = &other;
  other.peer_ = &one;
  one.state_ = other.state_ = State::connected;
}

bool Socket::send(std::string bytes) {
  if (!is_connected()) return false;
  if (is_remote_) network_->call_tap(*this, bytes);
  transmit(Segment::Kind::data, std::move(bytes));
  return true;
}

std::size_t Socket::send_room() const {
  if (capacity_ == SIZE_MAX) return capacity_;
  const std::size_t unread = peer_->received().size() - peer_->set_aside_;
  const bool is_flowing = unread == 0 && !peer_->is_held_up_;
  return is_flowing ? capacity_ : capacity_ - std::min(capacity_, unread + peer_->bytes_in_transit_);
}

void Socket::make_room(const auto& change) {
  const bool was_full = peer_ != nullptr && !peer_->is_writable();
  change();
  if (was_full && peer_->is_writable()) peer_->wake_watchers();
}

void Socket::shut_down() {
  peer_closed_ = true;
  wake_watchers();
}

void Socket::consume(std::size_t size) {
  make_room([&] {
    consumed_ += size;
    set_aside_ -= std::min(set_aside_, size);
  });
  if (consumed_ < receive_buffer_.size()) return;
  receive_buffer_.clear();
  consumed_ = 0;
}

void Socket::close() {
  const State previous = std::exchange(state_, State::closed);
  if (previous == State::closed) return;
  if (previous == State::listening) network_->remove_listener(*this);
  for (Socket* waiting : std::exchange(accept_queue_, {})) waiting->close();
  receive_buffer_ = std::string{};
  consumed_ = set_aside_ = 0;
  if (peer_ != nullptr) {
    // A closed socket does not retransmit, so whatever the cut link was holding up is lost.
    if (peer_->link_is_cut()) {
      peer_->in_transit_.clear();
      peer_->bytes_in_transit_ = 0;
    }
    transmit(Segment::Kind::close);
  }
  wake_watchers();
}

short Socket::readiness() const {
  if (closed()) return POLLNVAL;
  if (refused_) return POLLIN | POLLOUT | POLLERR | POLLHUP;
  int events = state_ == State::connected && (peer_closed_ || is_writable()) ? POLLOUT : 0;
  if (consumed_ < receive_buffer_.size() || !accept_queue_.empty()) events |= POLLIN;
  // Every close is reported as a hang-up, as after a TCP reset.
  if (peer_closed_) events |= POLLIN | POLLHUP;
  return static_cast<short>(events);
}

void Socket::watch() {
  Fiber* fiber = FiberScheduler::running();
  if (std::ranges::find(watchers_, fiber) == watchers_.end()) watchers_.push_back(fiber);
}

void Socket::await(Instant deadline) {
  watch();
  network_->wait_for_watched_sockets(deadline);
}

void Socket::await_more() {
  make_room([this] { set_aside_ = received().size(); });
  await();
}

void Socket::retransmit() {
  if (in_transit_.empty()) return;
  FiberScheduler& scheduler = network_->scheduler();
  scheduler.set_timer(scheduler.now() + network_->draw_latency(*client_), *this, 0);
}

void Socket::transmit(Segment::Kind kind, std::string bytes) {
  if (!is_remote_) {
    peer_->arrive(kind, std::move(bytes));
    return;
  }
  FiberScheduler& scheduler = network_->scheduler();
  Instant arrival_time = scheduler.now() + network_->draw_latency(*client_);
  // Jitter must not let a segment overtake an earlier one.
  if (!peer_->in_transit_.empty())
    arrival_time = std::max(arrival_time, peer_->in_transit_.back().arrival_time);
  peer_->bytes_in_transit_ += bytes.size();
  peer_->in_transit_.push_back({arrival_time, kind, std::move(bytes)});
  scheduler.set_timer(arrival_time, *peer_, 0);
}

void Socket::on_timer(std::uint64_t /*token*/) {
  make_room([this] {
    while (!in_transit_.empty() && in_transit_.front().arrival_time <= network_->scheduler().now()) {
      is_held_up_ = link_is_cut();
      if (is_held_up_) return;
      Segment segment = std::move(in_transit_.front());
      in_transit_.pop_front();
      bytes_in_transit_ -= segment.bytes.size();
      arrive(segment.kind, std::move(segment.bytes));
    }
  });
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
      last_received_at_ = network_->scheduler().now();
      receive_buffer_ = receive_buffer_.empty() ? std::move(bytes) : std::move(receive_buffer_) + bytes;
      break;
    case Segment::Kind::close:
      peer_closed_ = true;
      break;
  }
  wake_watchers();
}

void Socket::arrive_at_listener() {
  Socket* listener = network_->find_listener(port_, *client_);
  if (listener == nullptr) {
    state_ = State::closed;
    transmit(Segment::Kind::refused);
    return;
  }
  owner_ = listener->owner_;
  listener->accept_queue_.push_back(this);
  listener->wake_watchers();
  transmit(Segment::Kind::accepted);
}

bool Socket::link_is_cut() const {
  const Direction direction = owner_ == client_ ? Direction::in : Direction::out;
  return is_remote_ && network_->holds_up({client_->host, port_, direction});
}

void Socket::wake_watchers() {
  for (Fiber* fiber : watchers_) {
    if (fiber->polling) network_->scheduler().wake(*fiber);
  }
}

}  // namespace tarry::sim
