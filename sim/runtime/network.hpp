#pragma once

#include <poll.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "sim/runtime/socket.hpp"

namespace tarry::sim {

/// Every socket of a run, and the state of the links between them. There is one address; ports tell servers
/// apart.
class Network {
 public:
  /// A host's connections to one port or, without a port, to all.
  struct Link {
    const Host* host;
    std::optional<Port> port;

    bool operator==(const Link&) const = default;
  };

  /// Sees every byte that one process sends to another.
  using Tap = std::function<void(const Socket& sender, std::string_view bytes)>;

  explicit Network(FiberScheduler& scheduler) : scheduler_{&scheduler} {}

  /// Simulated descriptors lie above any that the kernel hands out.
  [[nodiscard]] static bool is_simulated(int descriptor) { return descriptor >= first_descriptor; }
  Socket& open(Process* owner);
  [[nodiscard]] Socket& at(int descriptor) {
    return *sockets_.at(static_cast<std::size_t>(descriptor - first_descriptor));
  }
  void close_all_of(const Process& process);

  /// As poll(2), except that real descriptors are never ready.
  int poll(std::span<pollfd> requests, Duration timeout);

  /// A segment takes the largest latency that is in force, and up to a fifth more.
  static Duration with_max_jitter(Duration one_way) { return one_way + (one_way / 5); }
  void add_latency(Duration one_way) { latencies_.insert(one_way); }
  void remove_latency(Duration one_way) { latencies_.erase(latencies_.find(one_way)); }
  /// Nothing crosses a cut link. As with TCP, a connection that outlives the cut carries on where it stopped.
  void cut(const Link& link) { cuts_.push_back(link); }
  void heal(const Link& link);
  void set_tap(Tap tap) { tap_ = std::move(tap); }

 private:
  friend class Socket;
  static constexpr int first_descriptor = 1 << 30;

  struct Listener {
    Socket* socket;
    bool is_public;
  };

  [[nodiscard]] FiberScheduler& scheduler() const { return *scheduler_; }
  Port free_port() { return Port{next_port_++}; }
  void add_listener(Socket& socket, bool is_public) {
    listeners_.emplace(socket.port(), Listener{&socket, is_public});
  }
  void remove_listener(const Socket& socket);
  [[nodiscard]] Socket* listener(Port port, const Process& client) const;
  [[nodiscard]] bool is_cut(const Link& link) const;
  Duration draw_latency(Process& client) const;
  void observe(const Socket& sender, std::string_view bytes) const;
  void await_watched(Instant deadline);
  int scan(std::span<pollfd> requests);

  FiberScheduler* scheduler_;
  std::vector<std::unique_ptr<Socket>> sockets_;
  std::multimap<Port, Listener> listeners_;
  std::uint16_t next_port_ = 9001;
  std::multiset<Duration> latencies_{Duration::zero()};
  std::vector<Link> cuts_;
  Tap tap_;
};

}  // namespace tarry::sim
