#pragma once

#include <string_view>

#include "sim/cluster/connection.hpp"

namespace tarry::sim {

/// The points at which a fault can step into a request, once the request is decoded. Each hook is independent
/// of the others. Any method may throw HangUp, or use the connection's methods for faults.
class FaultHook {
 public:
  FaultHook() = default;
  FaultHook(const FaultHook&) = delete;
  FaultHook& operator=(const FaultHook&) = delete;
  virtual ~FaultHook() = default;

  /// Before any request goes to its owner. It may block.
  virtual void before_request(Connection& /*connection*/) {}
  /// Before a leader appends a valid batch. An error refuses the batch. It may block only if it then throws.
  virtual Error before_append(Connection& /*connection*/, const ProducedBatch& /*batch*/) {
    return Error::none;
  }
  /// Around an EndTxn. An error takes the place of the coordinator's answer. Before, it also stops the
  /// request.
  virtual Error before_end_transaction(Connection& /*connection*/) { return Error::none; }
  virtual Error after_end_transaction(Connection& /*connection*/, std::string_view /*transactional_id*/) {
    return Error::none;
  }
};

}  // namespace tarry::sim
