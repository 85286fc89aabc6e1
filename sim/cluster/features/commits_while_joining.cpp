// Kafka accepts a member's commits during a rebalance, until the next generation is formed.
//
// The bare mock refuses commits from the moment a rebalance begins. A member that commits during an orderly
// revocation would lose that commit, and would seem to repeat records.
//
// This feature stores those commits. It relies on the mock accepting any commit for a group that has no
// members. Each commit goes first to the real group, only to have its member and generation checked. The
// offsets are then stored in a memberless shadow group, and every OffsetFetch reads them from there.

#include <map>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;

/// Redirects an OffsetCommit or an OffsetFetch to the shadow group. Both requests begin with the group's
/// name.
protocol::Request to_shadow_group(protocol::Request request) {
  protocol::Decoder in{request.body};
  // The name cannot clash with a route's group, because those have no control characters.
  const std::string shadow = "\x01" + std::string{in.string()};
  request.body = protocol::Encoder{}.string(shadow).raw(in.rest()).finish();
  return request;
}

class CommitsWhileJoining final : public Interceptor {
 public:
  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api == Api::offset_fetch) return pass(connection, to_shadow_group(request));
    protocol::Reply reply = pass(connection, request);
    if (request.api != Api::sync_group && request.api != Api::offset_commit) return reply;

    const auto call = protocol::GroupRequest::decode(request);
    const Error error = protocol::group_error(request.api, reply);
    std::int32_t& stable_generation = stable_generations_[std::string{call.group}];
    if (request.api == Api::sync_group) {
      if (error == Error::none) stable_generation = call.generation;
      return reply;
    }
    // The mock has checked the member and the generation. If that generation has not completed a SyncGroup
    // yet, Kafka would refuse the commit too.
    const bool joining = error == Error::rebalance_in_progress && call.generation == stable_generation;
    return error == Error::none || joining ? pass(connection, to_shadow_group(request)) : reply;
  }

 private:
  /// For each group, the latest generation in which a SyncGroup succeeded.
  std::map<std::string, std::int32_t> stable_generations_;
};

}  // namespace

std::unique_ptr<Interceptor> accept_commits_while_joining() {
  return std::make_unique<CommitsWhileJoining>();
}

}  // namespace tarry::sim
