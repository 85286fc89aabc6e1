// The mock names a member after a heap address, by which assignors sort, and takes back a member that it
// has expelled without telling it. Kafka issues an id that the member must come back with, and refuses one
// that it does not know. That is how a cooperative consumer learns that its partitions are gone.

#include <fmt/core.h>

#include <set>

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/wire/group.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

using wire::Error;

class MemberIds final : public Layer {
 public:
  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api != wire::Api::join_group) return pass(connection, request);
    const auto join = wire::GroupRequest::decode(request);
    if (join.member.empty()) {
      const std::string id = fmt::format("member-{:016x}", random_.next());
      issued_.insert(id);
      return wire::join_refusal(Error::member_id_required, id);
    }
    if (issued_.erase(std::string{join.member}) == 0 && !is_member(connection, join)) {
      return wire::join_refusal(Error::unknown_member_id, "");
    }
    return pass(connection, request);
  }

 private:
  /// The mock looks the member up before the generation, and a wrong generation has no effect on it.
  bool is_member(Connection& connection, const wire::GroupRequest& join) {
    const wire::Request probe = wire::heartbeat_request(join.group, -1, join.member);
    return wire::group_error(probe.api, pass(connection, probe)) != Error::unknown_member_id;
  }

  Random random_ = Simulation::current().random("member ids");
  std::set<std::string> issued_;  ///< And not yet used.
};

}  // namespace

std::unique_ptr<Layer> issue_member_ids() { return std::make_unique<MemberIds>(); }

}  // namespace tarry::sim
