#pragma once

#include <exception>

#include "sim/cluster/cluster_state.hpp"
#include "sim/protocol/protocol.hpp"
#include "sim/runtime/socket.hpp"

namespace tarry::sim {

/// Thrown to end a connection without an answer.
struct HangUp : std::exception {};

/// A client's connection to a broker, paired with one of our own to that broker of the mock.
/// Its calls block the fiber, and throw HangUp when the side that they wait for is gone.
class Connection {
 public:
  Connection(BrokerId broker, Socket& client);
  /// One with no client, for what the brokers write themselves.
  Connection(BrokerId broker, Port port);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] BrokerId broker() const { return broker_; }
  [[nodiscard]] const Process& client() const {
    return client_ != nullptr ? client_->client() : *mock_->owner();
  }

  protocol::Request next_request();
  void answer(const protocol::Request& request, const protocol::Reply& reply);
  protocol::Reply ask_mock(const protocol::Request& request);

  /// Answers nothing more, as a broker that is stuck, until the client gives up.
  [[noreturn]] void hang();
  /// For another connection's fiber: breaks off the request that this one waits on the mock for.
  void interrupt() { mock_->close(); }

 private:
  BrokerId broker_;
  Socket* client_ = nullptr;
  Socket* mock_;
};

}  // namespace tarry::sim
