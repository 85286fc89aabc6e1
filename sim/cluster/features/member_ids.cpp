// Kafka gives a new member an id with which it must join again, and refuses a JoinGroup whose id it does not
// know. That refusal is how an expelled cooperative consumer learns that its partitions are gone. Kafka also
// restarts a member's session when it answers the member's SyncGroup.
//
// The bare mock makes a member id from a heap address. Assignors sort by member id, so assignments would
// differ from run to run. The mock also takes an expelled member back without telling it, and lets a session
// expire while the member waits for the reply to its SyncGroup.
//
// This feature issues ids from the seed, and refuses the JoinGroup of an expelled member. A member whose
// SyncGroup was cut short by a rebalance has one more session in which to join again.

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
      allow_join_for_a_session(members_[std::string{protocol::GroupRequest::decode(request).member}]);
    }
    return reply;
  }

 private:
  struct Member {
    Duration session_timeout{};
    /// Until this time the member's JoinGroup is accepted, even if the mock does not know the member.
    Instant may_join_until{};
  };

  static void allow_join_for_a_session(Member& member) {
    member.may_join_until = Simulation::current().now() + member.session_timeout;
  }

  protocol::Reply handle_join(Connection& connection, const protocol::Request& request) {
    const auto join = protocol::GroupRequest::decode(request);
    const std::string id =
        join.member.empty() ? fmt::format("member-{:016x}", random_.next()) : std::string{join.member};
    Member& member = members_[id];
    member.session_timeout = join.session_timeout;
    if (join.member.empty()) {
      allow_join_for_a_session(member);
      return protocol::join_error_reply(Error::member_id_required, id);
    }
    if (Simulation::current().now() >= member.may_join_until && !is_member(connection, join)) {
      return protocol::join_error_reply(Error::unknown_member_id, "");
    }
    return pass(connection, request);
  }

  /// Asks the mock with a Heartbeat for an impossible generation. The mock checks the member id before the
  /// generation, and a Heartbeat with a wrong generation changes nothing.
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
