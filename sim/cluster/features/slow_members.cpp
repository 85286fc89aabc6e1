// The mock forms a generation at a fixed time, with or without a member that is still handing over its
// partitions. Kafka waits for one that keeps up its heartbeats, for as long as its rebalance timeout.
//
// The mock's timer cannot be stopped. So the generation that it forms too soon is kept from the members,
// and their joins are made again when the slow one has come.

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
    const bool left_behind =
        member.is_awaited() && (error == Error::illegal_generation || error == Error::unknown_member_id);
    if (request.api == Api::offset_commit) {
      return left_behind ? protocol::commit_refusal(call, Error::rebalance_in_progress) : reply;
    }
    if (!left_behind && error != Error::rebalance_in_progress) return reply;
    member.told_at = member.told_at.value_or(now());
    member.heard_at = now();
    return protocol::heartbeat_reply(Error::rebalance_in_progress);
  }

 private:
  struct Member {
    Duration session{};
    Duration rebalance_timeout{};
    std::optional<Instant> told_at{};  ///< That the group is rebalancing, if it has not joined since.
    Instant heard_at{};

    /// Half a session, so that a member that died during the rebalance does not cost a second one.
    [[nodiscard]] bool is_awaited() const {
      return told_at && now() < *told_at + rebalance_timeout && now() < heard_at + (session / 2);
    }
  };
  using Group = std::map<std::string, Member, std::less<>>;

  static Instant now() { return Simulation::current().now(); }

  protocol::Reply handle_join(Connection& connection, const protocol::Request& request) {
    const auto join = protocol::GroupRequest::decode(request);
    Group& group = groups_[std::string{join.group}];
    group[std::string{join.member}] = {join.session, join.rebalance_timeout};
    const auto waits = [&] {
      return std::ranges::any_of(group, [](const auto& member) { return member.second.is_awaited(); });
    };
    for (;;) {
      protocol::Reply reply = pass(connection, request);
      if (protocol::group_error(request.api, reply) != Error::none || !waits()) return reply;
      while (waits()) Simulation::current().sleep_for(std::chrono::milliseconds{100});
    }
  }

  std::map<std::string, Group> groups_;
};

}  // namespace

std::unique_ptr<Interceptor> await_slow_members() { return std::make_unique<SlowMembers>(); }

}  // namespace tarry::sim
