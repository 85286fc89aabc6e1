// The mock never refuses a member's commit for a passing reason. A Kafka broker that takes over a group
// does, until it has loaded that group's offsets.

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/wire/group.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

class CoordinatorLoad final : public Layer {
 public:
  explicit CoordinatorLoad(const Topology& topology) : topology_{&topology} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api != wire::Api::offset_commit) return pass(connection, request);
    const auto commit = wire::GroupRequest::decode(request);
    const auto coordinator = topology_->coordinators.find(commit.group);
    const bool loading = coordinator != topology_->coordinators.end() &&
                         Simulation::current().now() < coordinator->second.loaded_at;
    return loading ? wire::commit_refusal(commit, wire::Error::coordinator_loading)
                   : pass(connection, request);
  }

 private:
  const Topology* topology_;
};

}  // namespace

std::unique_ptr<Layer> refuse_commits_while_loading(const Topology& topology) {
  return std::make_unique<CoordinatorLoad>(topology);
}

}  // namespace tarry::sim
