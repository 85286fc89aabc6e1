// In Kafka, a follower whose SyncGroup arrives after the group leader's gets the assignment that the leader
// made for it.
//
// The bare mock refuses such a SyncGroup. The follower then joins again, and the group may never become
// stable.
//
// This feature remembers the assignments in the leader's SyncGroup, and replaces the mock's refusal with the
// follower's assignment.

#include <map>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"

namespace tarry::sim {
namespace {

class LateSyncGroup final : public Interceptor {
 public:
  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::sync_group) return pass(connection, request);
    const auto sync = protocol::GroupRequest::decode(request);
    // Only the leader's request lists any assignments.
    protocol::Decoder in{sync.rest};
    for (std::int32_t members = in.count(); members > 0; --members) {
      const std::string member{in.string()};
      assignments_.try_emplace({std::string{sync.group}, sync.generation, member}, in.bytes());
    }

    protocol::Reply reply = pass(connection, request);
    // The mock returns this error only when the generation is right and the group is already stable.
    if (protocol::group_error(request.api, reply) != protocol::Error::invalid_request) return reply;
    return protocol::sync_reply(
        assignments_[{std::string{sync.group}, sync.generation, std::string{sync.member}}]);
  }

 private:
  /// By group, generation and member.
  std::map<std::tuple<std::string, std::int32_t, std::string>, std::string> assignments_;
};

}  // namespace

std::unique_ptr<Interceptor> answer_late_syncs() { return std::make_unique<LateSyncGroup>(); }

}  // namespace tarry::sim
