// In Kafka, a member can send a JoinGroup or SyncGroup on a new connection while an earlier one is still
// unanswered. The new request replaces the old one.
//
// The bare mock can abort in that case, which would end the run.
//
// This feature first closes the old request's connection to the mock, so that the mock forgets that request.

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
      // Virtual time advances only when every fiber is blocked. So after this sleep, the mock has dropped the
      // old request.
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
  /// By member id, the connection whose JoinGroup or SyncGroup the mock is holding, or null.
  std::map<std::string, Connection*> waiting_;
};

}  // namespace

std::unique_ptr<Interceptor> replace_repeated_joins() { return std::make_unique<RepeatedJoin>(); }

}  // namespace tarry::sim
