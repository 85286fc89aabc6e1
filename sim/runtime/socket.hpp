#pragma once

#include <cerrno>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "sim/runtime/fiber_scheduler.hpp"

namespace tarry::sim {

class Network;

enum class Port : std::uint16_t {};

/// One end of an in-memory TCP connection or pipe, or a listener. It never blocks unless asked to `await`.
/// The network owns it until the run ends, so a pointer to it stays good after `close`.
class Socket final : TimerTarget {
 public:
  Socket(Network& network, int descriptor, Process* owner)
      : network_{&network}, descriptor_{descriptor}, owner_{owner} {}

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] Port port() const { return port_; }
  /// The process that made the connection.
  [[nodiscard]] Process& client() const { return *client_; }
  [[nodiscard]] bool closed() const { return state_ == State::closed; }
  [[nodiscard]] bool peer_closed() const { return peer_closed_; }
  /// Why connecting failed, as an errno value, or 0.
  [[nodiscard]] int error() const { return refused_ ? ECONNREFUSED : 0; }

  /// Port 0 picks a free one.
  void bind(Port port);
  /// A private listener serves only its own process, which prefers it to a public one on the same port.
  void listen(bool is_public);
  /// Null if no connection is waiting.
  Socket* accept();
  /// Within one process it completes at once, and the connection has no latency.
  void connect(Port port);
  /// Joins two fresh sockets of one process.
  static void pair(Socket& one, Socket& other);

  /// False if the connection is gone. There is no limit on what can be under way.
  bool send(std::string bytes);
  /// What has arrived and is not yet consumed.
  [[nodiscard]] std::string_view received() const { return std::string_view{inbox_}.substr(consumed_); }
  void consume(std::size_t size);
  /// The peer reads what was sent before, and then sees a hang-up.
  void close();

  /// The poll(2) events that hold now.
  [[nodiscard]] short readiness() const;
  /// Makes any change wake the running fiber, whenever that is polling.
  void watch();
  /// Blocks until something changes, or perhaps less long.
  void await(Instant deadline = never);

  /// Sets off again whatever a cut link has held up.
  void retransmit();
  [[nodiscard]] Process* owner() const { return owner_; }

 private:
  enum class State : std::uint8_t { fresh, listening, connecting, connected, closed };

  struct Segment {
    enum class Kind : std::uint8_t { open, accepted, refused, data, close };
    Instant arrives;
    Kind kind;
    std::string bytes;
  };

  void transmit(Segment::Kind kind, std::string bytes = {});
  void on_timer(std::uint64_t token) override;
  void arrive(Segment::Kind kind, std::string bytes);
  void arrive_at_listener();
  [[nodiscard]] bool link_is_cut() const;
  void notify();

  Network* network_;
  int descriptor_;
  Process* owner_;
  Process* client_ = nullptr;
  State state_ = State::fresh;
  Port port_{};  ///< The listener's, at both ends of a connection.
  Socket* peer_ = nullptr;
  bool remote_ = false;
  bool peer_closed_ = false;
  bool refused_ = false;
  std::deque<Segment> incoming_;
  std::string inbox_;
  std::size_t consumed_ = 0;
  std::vector<Socket*> backlog_;
  std::vector<Fiber*> watchers_;
};

}  // namespace tarry::sim
