// In Kafka, a broker that takes over a group refuses commits with COORDINATOR_LOAD_IN_PROGRESS until it has
// loaded the group's offsets.
//
// The bare mock never refuses a member's commit for a temporary reason, so no run would test a retried
// commit.
//
// This feature refuses commits until the time that failover.cpp sets when it moves a coordinator.

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

class CoordinatorLoading final : public Interceptor {
 public:
  explicit CoordinatorLoading(const ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::offset_commit) return pass(connection, request);
    const auto commit = protocol::GroupRequest::decode(request);
    const auto coordinator = state_->coordinators.find(commit.group);
    const bool loading = coordinator != state_->coordinators.end() &&
                         Simulation::current().now() < coordinator->second.loaded_at;
    return loading ? protocol::commit_error_reply(commit, protocol::Error::coordinator_loading)
                   : pass(connection, request);
  }

 private:
  const ClusterState* state_;
};

}  // namespace

std::unique_ptr<Interceptor> refuse_commits_while_loading(const ClusterState& state) {
  return std::make_unique<CoordinatorLoading>(state);
}

}  // namespace tarry::sim
