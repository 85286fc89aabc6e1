#pragma once

#include <poll.h>

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include <span>
#include <string_view>
#include <vector>

#include "sim/base/direction.hpp"
#include "sim/runtime/socket.hpp"

namespace tarry::sim {

/// The simulated TCP network. It owns every socket of a run, and holds the network faults that are in force:
/// added latency and cut links.
///
/// All hosts share one IP address, so a port alone identifies a server. Bytes can be delayed, but a
/// connection never reorders or corrupts them.
class Network {
 public:
  /// The connections that a host's processes open to one port, or to any port if `port` is empty.
  struct Link {
    const Host* host;
    std::optional<Port> port;
    std::optional<Direction> direction{};  ///< Empty for both.

    bool operator==(const Link&) const = default;
  };

  /// A callback that is given all bytes sent from one process to another, when they are sent. A run's digest
  /// is computed from them.
  using Tap = std::function<void(const Socket& sender, std::string_view bytes)>;

  Network(FiberScheduler& scheduler, Seed seed)
      : scheduler_{&scheduler}, capacities_{seed, "socket capacity"} {}

  /// Simulated descriptors are numbered above any that the kernel hands out, so the number tells which kind a
  /// descriptor is.
  [[nodiscard]] static bool is_simulated(int descriptor) { return descriptor >= first_descriptor; }
  /// Creates an unconnected socket. Descriptors are never reused. `owner` is null for the server's end of a
  /// connection that has not reached its listener yet.
  Socket& open(Process* owner);
  [[nodiscard]] Socket& at(int descriptor) {
    return *sockets_.at(static_cast<std::size_t>(descriptor - first_descriptor));
  }
  void close_all_of(const Process& process);

  /// Implements poll(2) for the running fiber, except that a real descriptor is never ready. Repeated polls
  /// with a zero timeout may block (see spin_detection.hpp).
  int poll(std::span<pollfd> requests, Duration timeout);

  /// The longest that a segment can take at this latency. Jitter adds up to a fifth.
  static Duration with_max_jitter(Duration one_way) { return one_way + (one_way / 5); }
  /// Puts a latency in force for all connections between processes, and returns the function that undoes
  /// that. If several are in force, the largest applies. `on_first_use` is called when the next segment is
  /// sent.
  std::function<void()> add_latency(Duration one_way, std::function<void()> on_first_use = {});
  /// Stops all traffic on the link, and returns the function that heals it. As with TCP,
  /// a connection that is still open then continues where it stopped. `on_first_hold` is called when the cut
  /// first holds a segment up.
  std::function<void()> cut(const Link& link, std::function<void()> on_first_hold = {});
  void set_tap(Tap tap) { tap_ = std::move(tap); }

 private:
  friend class Socket;
  static constexpr int first_descriptor = 1 << 30;

  struct Listener {
    Socket* socket;
    bool is_public;
  };

  struct Cut {
    Link link;
    std::function<void()> on_first_hold;
  };

  [[nodiscard]] FiberScheduler& scheduler() const { return *scheduler_; }
  Port allocate_port() { return Port{next_port_++}; }
  void add_listener(Socket& socket, bool is_public) {
    listeners_.emplace(socket.port(), Listener{&socket, is_public});
  }
  void remove_listener(const Socket& socket);
  /// The listener that `client` reaches at the port, or null. See `Socket::listen`.
  [[nodiscard]] Socket* find_listener(Port port, const Process& client) const;
  /// Whether a segment on the link is held up. Call it only when there is one.
  bool holds_up(const Link& link);
  Duration draw_latency(Process& client);
  /// How many unread bytes a new connection holds. Linux starts small, and grows its buffers to megabytes.
  std::size_t draw_capacity() { return std::size_t{16 << 10} << (4 * capacities_.below(3)); }
  void call_tap(const Socket& sender, std::string_view bytes) const;
  /// Blocks the running fiber until a socket that it watches changes, or until `deadline`.
  void wait_for_watched_sockets(Instant deadline);
  /// Sets each request's `revents`, and returns the number of requests that have any.
  int fill_revents(std::span<pollfd> requests);

  FiberScheduler* scheduler_;
  Random capacities_;
  std::vector<std::unique_ptr<Socket>> sockets_;  ///< In the order of their descriptors.
  std::multimap<Port, Listener> listeners_;
  std::uint16_t next_port_ = 20'001;
  std::multimap<Duration, std::function<void()>> latencies_{{Duration::zero(), {}}};
  std::list<Cut> cuts_;
  Tap tap_;
};

}  // namespace tarry::sim
