#pragma once

#include "sim/cluster/connection.hpp"
#include "sim/protocol/protocol.hpp"

namespace tarry::sim {

/// One step on a request's way from a client to the mock cluster. Broker features, some faults, and the
/// trackers that report to the BrokerObserver are all interceptors. They form one chain, which all brokers
/// share.
///
/// Each connection has a fiber that handles one request at a time, as Kafka does. An interceptor may block
/// that fiber, and `pass` normally does. Other connections can enter the same interceptor in the meantime, so
/// its state may have changed when `pass` returns. The mock replies without any virtual time passing, except
/// to a group that is rebalancing or to a Fetch that it holds.
class Interceptor {
 public:
  Interceptor() = default;
  Interceptor(const Interceptor&) = delete;
  Interceptor& operator=(const Interceptor&) = delete;
  virtual ~Interceptor() = default;

  /// Returns the reply to `request`. An interceptor can answer by itself, or call `pass` and change the
  /// request or the reply. It throws HangUp to close the connection without a reply.
  virtual protocol::Reply handle(Connection& connection, const protocol::Request& request) = 0;
  void set_next(Interceptor& next) { next_ = &next; }

 protected:
  /// Hands a request to the next interceptor, or to the mock if this is the last one, and returns the reply.
  protocol::Reply pass(Connection& connection, const protocol::Request& request) {
    return next_ != nullptr ? next_->handle(connection, request) : connection.send_to_mock(request);
  }

 private:
  Interceptor* next_ = nullptr;
};

}  // namespace tarry::sim
