#include <set>

#include "sim/cluster/wire/group.hpp"
#include "sim/faults/injection.hpp"

namespace tarry::sim {
namespace {

/// Tells one member of each group that it is rebalancing. That member joins again, which makes it so.
class ForcedRebalance final : public Layer {
 public:
  explicit ForcedRebalance(Injection& injection) : injection_{&injection} {
    for (const Route& route : injection.world.scenario->config.routes) groups_.insert(route.group);
  }

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    wire::Reply reply = pass(connection, request);
    if (groups_.empty() || (request.api != wire::Api::heartbeat && request.api != wire::Api::sync_group)) {
      return reply;
    }
    if (wire::group_error(request.api, reply) != wire::Error::none) return reply;
    if (groups_.erase(std::string{wire::GroupRequest::decode(request).group}) == 0) return reply;
    // A group that was rebalancing anyway is not made to again, outside this fault's window perhaps.
    if (request.api == wire::Api::sync_group) return reply;
    injection_->took_effect = true;
    return wire::heartbeat_reply(wire::Error::rebalance_in_progress);
  }

 private:
  Injection* injection_;
  std::set<std::string> groups_;
};

}  // namespace

void inject_rebalance(Injection& injection) {
  injection.world.cluster.intercept(std::make_unique<ForcedRebalance>(injection));
}

}  // namespace tarry::sim
