#pragma once

#include <cerrno>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "sim/runtime/fiber_scheduler.hpp"

namespace tarry::sim {

class Network;

/// A port on the simulated network.
enum class Port : std::uint16_t {};

/// One end of an in-memory TCP connection or pipe, or a listening socket.
///
/// The code under test uses a socket through its descriptor and the functions in libc/. The simulator's own
/// servers call this class directly. Only `await` and `await_more` block.
///
/// Between two processes, everything that is sent travels as a segment, which a timer delivers after the
/// network's latency. Within one process, it arrives at once and no network fault affects it.
///
/// The network owns every socket until the run ends, so a pointer to one stays valid after `close`.
class Socket final : TimerTarget {
 public:
  Socket(Network& network, int descriptor, Process* owner)
      : network_{&network}, descriptor_{descriptor}, owner_{owner} {}

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] Port port() const { return port_; }
  /// The process that opened the connection. It is the same at both ends.
  [[nodiscard]] Process& client() const { return *client_; }
  [[nodiscard]] bool closed() const { return state_ == State::closed; }
  /// Whether `send` would succeed.
  [[nodiscard]] bool is_connected() const { return state_ == State::connected && !peer_closed_; }
  [[nodiscard]] bool peer_closed() const { return peer_closed_; }
  /// ECONNREFUSED if `connect` found no listener, and otherwise 0.
  [[nodiscard]] int error() const { return refused_ ? ECONNREFUSED : 0; }

  /// Port 0 picks a free port.
  void bind(Port port);
  /// A public listener accepts connections from any process. A private listener accepts them only from its
  /// own process, and takes precedence there over a public listener on the same port.
  ///
  /// Listeners that are opened through libc are private. So the simulator is the mock cluster's only client.
  void listen(bool is_public);
  /// The server's end of the oldest connection that waits to be accepted, or null if there is none.
  Socket* accept();
  /// Starts to connect. The socket becomes writable when the connection is made or refused. Within one
  /// process, that happens before the call returns.
  void connect(Port port);
  /// Connects two unconnected sockets of one process to each other, as a pipe.
  static void pair(Socket& one, Socket& other);

  /// Returns false if the socket is not connected, or if the peer's close has arrived. It takes all the
  /// bytes. The code under test must be held to `send_room`, while the simulator's servers act as if they had
  /// a queue.
  bool send(std::string bytes);
  /// What is left of the connection's capacity. The network has no limit on bandwidth, so nothing uses it up
  /// until the peer leaves a byte unread, or a cut link holds one up.
  [[nodiscard]] std::size_t send_room() const;
  /// The bytes that have arrived and are not yet consumed. The view is valid until the fiber blocks, or calls
  /// `consume` or `close`.
  [[nodiscard]] std::string_view received() const {
    return std::string_view{receive_buffer_}.substr(consumed_);
  }
  void consume(std::size_t size);
  [[nodiscard]] Instant last_received_at() const { return last_received_at_; }
  /// Makes this end act as if the peer had closed, and wakes whoever waits on it.
  void shut_down();
  /// The peer receives what was sent before, unless the link is cut, and then sees a hang-up.
  void close();

  /// The poll(2) events that hold now.
  [[nodiscard]] short readiness() const;
  /// From now on, any change of this socket wakes the running fiber if that fiber is in `poll` or `await`.
  void watch();
  /// Blocks the running fiber until this socket changes, or until `deadline`. It can return early, because
  /// any other socket that the fiber has ever watched also wakes it. So call it in a loop.
  void await(Instant deadline = never);
  /// The same, for a server that has only part of a message. That part counts as read, though it stays in
  /// `received`, so a message may be larger than the connection's capacity.
  void await_more();

  /// Delivers, after one more latency, the segments that a cut link has held up.
  void retransmit();
  [[nodiscard]] Process* owner() const { return owner_; }

 private:
  enum class State : std::uint8_t { unconnected, listening, connecting, connected, closed };

  /// One thing on its way to a socket: a step of the handshake, some data, or the peer's close.
  struct Segment {
    enum class Kind : std::uint8_t { open, accepted, refused, data, close };
    Instant arrival_time;
    Kind kind;
    std::string bytes;
  };

  /// Sends a segment to the peer.
  void transmit(Segment::Kind kind, std::string bytes = {});
  /// Delivers the segments that are due, unless the link is cut.
  void on_timer(std::uint64_t token) override;
  void arrive(Segment::Kind kind, std::string bytes);
  void arrive_at_listener();
  /// Whether a cut holds up the segments that are on their way to this socket.
  [[nodiscard]] bool link_is_cut() const;
  void wake_watchers();
  /// As on Linux, `poll` waits until a good part of the capacity is free.
  [[nodiscard]] bool is_writable() const { return send_room() >= capacity_ / 3; }
  /// Carries out a change that may give the peer room to send, and wakes the peer if it was waiting for that.
  void make_room(const auto& change);

  Network* network_;
  int descriptor_;
  Process* owner_;
  Process* client_ = nullptr;
  State state_ = State::unconnected;
  Port port_{};  ///< The server's port, at both ends of a connection.
  Socket* peer_ = nullptr;
  bool is_remote_ = false;  ///< The peer is in another process.
  bool peer_closed_ = false;
  bool refused_ = false;
  /// On their way to this socket, oldest first. An empty deque would keep its memory until the run ends.
  std::list<Segment> in_transit_;
  std::string receive_buffer_;
  std::size_t consumed_ = 0;   ///< How many bytes at the start of `receive_buffer_` were already read.
  std::size_t set_aside_ = 0;  ///< How many of the bytes after those `await_more` has counted as read.
  std::size_t bytes_in_transit_ = 0;
  bool is_held_up_ = false;  ///< A cut link has stopped the first segment in transit.
  std::size_t capacity_ = SIZE_MAX;
  Instant last_received_at_{};
  std::vector<Socket*> accept_queue_;
  std::vector<Fiber*> watchers_;
};

}  // namespace tarry::sim
