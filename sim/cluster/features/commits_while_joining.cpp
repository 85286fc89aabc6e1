// The mock refuses commits from the moment a rebalance begins, so a member that hands over gracefully would
// seem to repeat records. Kafka accepts them until the next generation is formed.
//
// The mock stores anything for a group that nobody has joined. So the real group only judges each commit,
// and the offsets are kept in, and read from, a shadow of it.

#include <map>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"

namespace tarry::sim {
namespace {

using protocol::Api;
using protocol::Error;

/// Both requests that this is used on begin with the group.
protocol::Request to_shadow_group(protocol::Request request) {
  protocol::Decoder in{request.body};
  const std::string shadow = "\x01" + std::string{in.string()};  // No route's group has a control character.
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
    std::int32_t& stable = stable_generations_[std::string{call.group}];
    if (request.api == Api::sync_group) {
      if (error == Error::none) stable = call.generation;
      return reply;
    }
    // The mock has checked the member and the generation. Kafka too refuses while that one is being formed.
    const bool joining = error == Error::rebalance_in_progress && call.generation == stable;
    return error == Error::none || joining ? pass(connection, to_shadow_group(request)) : reply;
  }

 private:
  std::map<std::string, std::int32_t> stable_generations_;
};

}  // namespace

std::unique_ptr<Interceptor> accept_commits_while_joining() {
  return std::make_unique<CommitsWhileJoining>();
}

}  // namespace tarry::sim
