#include "sim/runtime/network.hpp"

#include <algorithm>
#include <utility>

#include "sim/runtime/spin_detection.hpp"

namespace tarry::sim {

Socket& Network::open(Process* owner) {
  const int descriptor = first_descriptor + static_cast<int>(sockets_.size());
  return *sockets_.emplace_back(std::make_unique<Socket>(*this, descriptor, owner));
}

void Network::close_all_of(const Process& process) {
  for (const auto& socket : sockets_) {
    if (socket->owner() == &process) socket->close();
  }
}

int Network::poll(std::span<pollfd> requests, Duration timeout) {
  Fiber& fiber = *FiberScheduler::running();
  if (const int ready = fill_revents(requests); ready > 0) {
    fiber.spin_counters.empty_polls.clear();
    return ready;
  }
  // An idempotent librdkafka producer spins like this when it has five records in flight and a sixth ready,
  // until the broker answers.
  const bool spinning = timeout == Duration::zero();
  if (spinning)
    timeout = delay_for_empty_poll(fiber.spin_counters, requests.empty() ? -1 : requests.front().fd);
  // Blocking resets the counters. They are restored below if the wait was imposed and nothing became ready.
  SpinCounters spin_counters = spinning ? fiber.spin_counters : SpinCounters{};

  for (const pollfd& request : requests) {
    if (is_simulated(request.fd)) at(request.fd).watch();
  }
  for (const Instant deadline = after(scheduler_->now(), timeout); scheduler_->now() < deadline;) {
    wait_for_watched_sockets(deadline);
    if (const int ready = fill_revents(requests); ready > 0) return ready;
  }
  if (spinning) fiber.spin_counters = std::move(spin_counters);
  return 0;
}

std::function<void()> Network::add_latency(Duration one_way, std::function<void()> on_first_use) {
  return [this, added = latencies_.emplace(one_way, std::move(on_first_use))] { latencies_.erase(added); };
}

std::function<void()> Network::cut(const Link& link, std::function<void()> on_first_hold) {
  return [this, added = cuts_.insert(cuts_.end(), {link, std::move(on_first_hold)})] {
    cuts_.erase(added);
    for (const auto& socket : sockets_) socket->retransmit();
  };
}

void Network::remove_listener(const Socket& socket) {
  std::erase_if(listeners_, [&](const auto& entry) { return entry.second.socket == &socket; });
}

Socket* Network::find_listener(Port port, const Process& client) const {
  Socket* found = nullptr;
  for (auto [entry, end] = listeners_.equal_range(port); entry != end; ++entry) {
    const auto [socket, is_public] = entry->second;
    if (!is_public && socket->owner() == &client) return socket;
    if (is_public) found = socket;
  }
  return found;
}

bool Network::holds_up(const Link& link) {
  bool held = false;
  for (Cut& cut : cuts_) {
    if (cut.link.host != link.host || (cut.link.port && cut.link.port != link.port)) continue;
    if (cut.link.direction && cut.link.direction != link.direction) continue;
    held = true;
    if (cut.on_first_hold) std::exchange(cut.on_first_hold, {})();
  }
  return held;
}

Duration Network::draw_latency(Process& client) {
  for (auto& [latency, on_first_use] : latencies_) {
    if (on_first_use) std::exchange(on_first_use, {})();
  }
  const Duration latency = latencies_.rbegin()->first;
  return latency + client.link_jitter.up_to(with_max_jitter(latency) - latency);
}

void Network::call_tap(const Socket& sender, std::string_view bytes) const {
  if (tap_) tap_(sender, bytes);
}

void Network::wait_for_watched_sockets(Instant deadline) {
  Fiber& fiber = *FiberScheduler::running();
  fiber.polling = true;
  scheduler_->block(deadline);
  fiber.polling = false;
}

int Network::fill_revents(std::span<pollfd> requests) {
  constexpr int always_reported = POLLERR | POLLHUP | POLLNVAL;
  int ready = 0;
  for (pollfd& request : requests) {
    const int events = is_simulated(request.fd) ? at(request.fd).readiness() : 0;
    request.revents = static_cast<short>(events & (request.events | always_reported));
    ready += request.revents != 0 ? 1 : 0;
  }
  return ready;
}

}  // namespace tarry::sim
