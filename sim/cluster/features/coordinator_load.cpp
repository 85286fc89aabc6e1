// The mock never refuses a member's commit for a passing reason. A Kafka broker that takes over a group
// does, until it has loaded that group's offsets.

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

class CoordinatorLoad final : public Interceptor {
 public:
  explicit CoordinatorLoad(const ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::offset_commit) return pass(connection, request);
    const auto commit = protocol::GroupRequest::decode(request);
    const auto coordinator = state_->coordinators.find(commit.group);
    const bool loading = coordinator != state_->coordinators.end() &&
                         Simulation::current().now() < coordinator->second.loaded_at;
    return loading ? protocol::commit_refusal(commit, protocol::Error::coordinator_loading)
                   : pass(connection, request);
  }

 private:
  const ClusterState* state_;
};

}  // namespace

std::unique_ptr<Interceptor> refuse_commits_while_loading(const ClusterState& state) {
  return std::make_unique<CoordinatorLoad>(state);
}

}  // namespace tarry::sim
