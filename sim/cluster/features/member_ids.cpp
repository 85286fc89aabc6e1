// The mock names a member after a heap address, by which assignors sort, and takes back a member that it
// has expelled without telling it. Kafka issues an id that the member must come back with, and refuses one
// that it does not know. That is how a cooperative consumer learns that its partitions are gone.
//
// The mock also lets a member's session run out while it waits for its SyncGroup to be answered. Kafka starts
// the session again with the answer.

#include <fmt/core.h>

#include <map>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

using protocol::Error;

class MemberIds final : public Interceptor {
 public:
  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api == protocol::Api::join_group) return handle_join(connection, request);
    protocol::Reply reply = pass(connection, request);
    if (request.api == protocol::Api::sync_group &&
        protocol::group_error(request.api, reply) == Error::rebalance_in_progress) {
      expect_back(members_[std::string{protocol::GroupRequest::decode(request).member}]);
    }
    return reply;
  }

 private:
  struct Member {
    Duration session{};
    Instant welcome_until{};  ///< Whether or not the mock knows of it.
  };

  static void expect_back(Member& member) {
    member.welcome_until = Simulation::current().now() + member.session;
  }

  protocol::Reply handle_join(Connection& connection, const protocol::Request& request) {
    const auto join = protocol::GroupRequest::decode(request);
    const std::string id =
        join.member.empty() ? fmt::format("member-{:016x}", random_.next()) : std::string{join.member};
    Member& member = members_[id];
    member.session = join.session;
    if (join.member.empty()) {
      expect_back(member);
      return protocol::join_refusal(Error::member_id_required, id);
    }
    if (Simulation::current().now() >= member.welcome_until && !is_member(connection, join)) {
      return protocol::join_refusal(Error::unknown_member_id, "");
    }
    return pass(connection, request);
  }

  /// The mock looks the member up before the generation, and a wrong generation has no effect on it.
  bool is_member(Connection& connection, const protocol::GroupRequest& join) {
    const protocol::Request probe = protocol::heartbeat_request(join.group, -1, join.member);
    return protocol::group_error(probe.api, pass(connection, probe)) != Error::unknown_member_id;
  }

  Random random_ = Simulation::current().random("member ids");
  std::map<std::string, Member> members_;
};

}  // namespace

std::unique_ptr<Interceptor> issue_member_ids() { return std::make_unique<MemberIds>(); }

}  // namespace tarry::sim
