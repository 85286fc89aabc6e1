// The mock can abort if a member sends a JoinGroup or SyncGroup on a new connection while it still holds one
// from an old connection. Kafka lets the new request replace the old.

#include <map>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

class RepeatedJoin final : public Interceptor {
 public:
  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::join_group && request.api != protocol::Api::sync_group) {
      return pass(connection, request);
    }
    Connection*& waiting = waiting_[std::string{protocol::GroupRequest::decode(request).member}];
    while (waiting != nullptr) {
      waiting->interrupt();
      // Time moves on only once everyone is idle, and so after the mock has dropped the old request.
      Simulation::current().sleep_for(Duration{1});
    }
    waiting = &connection;
    try {
      protocol::Reply reply = pass(connection, request);
      waiting = nullptr;
      return reply;
    } catch (const HangUp&) {
      waiting = nullptr;
      throw;
    }
  }

 private:
  std::map<std::string, Connection*> waiting_;  ///< By member id.
};

}  // namespace

std::unique_ptr<Interceptor> replace_repeated_joins() { return std::make_unique<RepeatedJoin>(); }

}  // namespace tarry::sim
