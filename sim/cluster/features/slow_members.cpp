// In a rebalance, Kafka waits for every member that keeps sending heartbeats, for as long as that member's
// rebalance timeout.
//
// The bare mock forms the next generation after a fixed time, and leaves out a member that is still revoking
// its partitions.
//
// This feature makes the group wait for such a member. The mock's timer cannot be stopped, so a generation
// that forms too early is hidden from the members. The slow member is told that the rebalance is still in
// progress. The other members' JoinGroups are held, and are sent to the mock again once the slow member has
// joined or is no longer awaited.

#include <algorithm>
#include <map>
#include <optional>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;

class SlowMembers final : public Interceptor {
 public:
  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api == Api::join_group) return handle_join(connection, request);
    protocol::Reply reply = pass(connection, request);
    if (request.api == Api::leave_group) {
      protocol::Decoder in{request.body};
      Group& group = groups_[std::string{in.string()}];
      group.erase(std::string{in.string()});
    }
    if (request.api != Api::heartbeat && request.api != Api::offset_commit) return reply;

    const auto call = protocol::GroupRequest::decode(request);
    Group& group = groups_[std::string{call.group}];
    const auto found = group.find(call.member);
    if (found == group.end()) return reply;
    Member& member = found->second;
    const Error error = protocol::group_error(request.api, reply);
    // The mock has formed a generation without this member, where Kafka would still be waiting.
    const bool left_behind =
        member.is_awaited() && (error == Error::illegal_generation || error == Error::unknown_member_id);
    if (request.api == Api::offset_commit) {
      return left_behind ? protocol::commit_error_reply(call, Error::rebalance_in_progress) : reply;
    }
    if (!left_behind && error != Error::rebalance_in_progress) return reply;
    member.notified_at = member.notified_at.value_or(now());
    member.last_heartbeat = now();
    return protocol::heartbeat_reply(Error::rebalance_in_progress);
  }

 private:
  struct Member {
    Duration session_timeout{};
    Duration rebalance_timeout{};
    /// When a Heartbeat first told the member of the rebalance. Empty if the member has joined since then.
    std::optional<Instant> notified_at{};
    Instant last_heartbeat{};

    /// Whether the rebalance should wait for this member. The wait ends after half a session without a
    /// heartbeat, so that a member that dies during a rebalance does not delay the group by a second session.
    [[nodiscard]] bool is_awaited() const {
      return notified_at && now() < *notified_at + rebalance_timeout &&
             now() < last_heartbeat + (session_timeout / 2);
    }
  };
  using Group = std::map<std::string, Member, std::less<>>;

  static Instant now() { return Simulation::current().now(); }

  protocol::Reply handle_join(Connection& connection, const protocol::Request& request) {
    const auto join = protocol::GroupRequest::decode(request);
    Group& group = groups_[std::string{join.group}];
    group[std::string{join.member}] = {join.session_timeout, join.rebalance_timeout};
    const auto awaits_any_member = [&] {
      return std::ranges::any_of(group, [](const auto& member) { return member.second.is_awaited(); });
    };
    for (;;) {
      protocol::Reply reply = pass(connection, request);
      if (protocol::group_error(request.api, reply) != Error::none || !awaits_any_member()) return reply;
      while (awaits_any_member()) Simulation::current().sleep_for(std::chrono::milliseconds{100});
    }
  }

  std::map<std::string, Group> groups_;
};

}  // namespace

std::unique_ptr<Interceptor> await_slow_members() { return std::make_unique<SlowMembers>(); }

}  // namespace tarry::sim
