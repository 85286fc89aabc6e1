#include <set>

#include "sim/faults/active_fault.hpp"
#include "sim/protocol/group.hpp"

namespace tarry::sim {
namespace {

/// Tells one member of each group that it is rebalancing. That member joins again, which makes it so.
class ForcedRebalance final : public Interceptor {
 public:
  explicit ForcedRebalance(ActiveFault& active_fault) : active_fault_{&active_fault} {
    for (const Route& route : active_fault.testbed.scenario->config.routes) groups_.insert(route.group);
  }

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    protocol::Reply reply = pass(connection, request);
    if (groups_.empty() ||
        (request.api != protocol::Api::heartbeat && request.api != protocol::Api::sync_group)) {
      return reply;
    }
    if (protocol::group_error(request.api, reply) != protocol::Error::none) return reply;
    if (groups_.erase(std::string{protocol::GroupRequest::decode(request).group}) == 0) return reply;
    // A group that was rebalancing anyway is not made to again, outside this fault's window perhaps.
    if (request.api == protocol::Api::sync_group) return reply;
    active_fault_->took_effect = true;
    return protocol::heartbeat_reply(protocol::Error::rebalance_in_progress);
  }

 private:
  ActiveFault* active_fault_;
  std::set<std::string> groups_;
};

}  // namespace

void inject_rebalance(ActiveFault& active_fault) {
  active_fault.testbed.cluster.intercept(std::make_unique<ForcedRebalance>(active_fault));
}

}  // namespace tarry::sim
