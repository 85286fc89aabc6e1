// The mock refuses a follower's SyncGroup that comes after the leader's. The follower joins again, and the
// group may never settle. Kafka gives it the assignment that the leader left for it.

#include <map>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"

namespace tarry::sim {
namespace {

class LateSync final : public Interceptor {
 public:
  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::sync_group) return pass(connection, request);
    const auto sync = protocol::GroupRequest::decode(request);
    protocol::Decoder in{sync.rest};
    for (std::int32_t members = in.count(); members > 0; --members) {
      const std::string member{in.string()};
      assignments_.try_emplace({std::string{sync.group}, sync.generation, member}, in.bytes());
    }

    protocol::Reply reply = pass(connection, request);
    // The mock says this only when the generation is right and the group is stable.
    if (protocol::group_error(request.api, reply) != protocol::Error::invalid_request) return reply;
    return protocol::sync_reply(
        assignments_[{std::string{sync.group}, sync.generation, std::string{sync.member}}]);
  }

 private:
  /// By group, generation and member.
  std::map<std::tuple<std::string, std::int32_t, std::string>, std::string> assignments_;
};

}  // namespace

std::unique_ptr<Interceptor> answer_late_syncs() { return std::make_unique<LateSync>(); }

}  // namespace tarry::sim
