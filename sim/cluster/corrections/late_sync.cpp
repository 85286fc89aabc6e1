// The mock refuses a follower's SyncGroup that comes after the leader's. The follower joins again, and the
// group may never settle. Kafka gives it the assignment that the leader left for it.

#include <map>

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/wire/group.hpp"

namespace tarry::sim {
namespace {

class LateSync final : public Layer {
 public:
  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api != wire::Api::sync_group) return pass(connection, request);
    const auto sync = wire::GroupRequest::decode(request);
    wire::Decoder in{sync.rest};
    for (std::int32_t members = in.count(); members > 0; --members) {
      const std::string member{in.string()};
      assignments_.try_emplace({std::string{sync.group}, sync.generation, member}, in.bytes());
    }

    wire::Reply reply = pass(connection, request);
    // The mock says this only when the generation is right and the group is stable.
    if (wire::group_error(request.api, reply) != wire::Error::invalid_request) return reply;
    return wire::sync_reply(
        assignments_[{std::string{sync.group}, sync.generation, std::string{sync.member}}]);
  }

 private:
  /// By group, generation and member.
  std::map<std::tuple<std::string, std::int32_t, std::string>, std::string> assignments_;
};

}  // namespace

std::unique_ptr<Layer> answer_late_syncs() { return std::make_unique<LateSync>(); }

}  // namespace tarry::sim
