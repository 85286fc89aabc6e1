#pragma once

#include "sim/cluster/connection.hpp"
#include "sim/protocol/protocol.hpp"

namespace tarry::sim {

/// One step on the way from a client to the mock: a correction, a fault or an observer.
///
/// Each connection has a fiber that, as Kafka does, handles one request at a time. So a layer may block,
/// and is then entered by other connections. The mock answers in no virtual time, except to a group that
/// is rebalancing. Throwing HangUp drops the connection.
class Interceptor {
 public:
  Interceptor() = default;
  Interceptor(const Interceptor&) = delete;
  Interceptor& operator=(const Interceptor&) = delete;
  virtual ~Interceptor() = default;

  virtual protocol::Reply handle(Connection& connection, const protocol::Request& request) = 0;
  void put_before(Interceptor& next) { next_ = &next; }

 protected:
  /// Hands a request to the next layer or, from the last, to the mock.
  protocol::Reply pass(Connection& connection, const protocol::Request& request) {
    return next_ != nullptr ? next_->handle(connection, request) : connection.ask_mock(request);
  }

 private:
  Interceptor* next_ = nullptr;
};

}  // namespace tarry::sim
