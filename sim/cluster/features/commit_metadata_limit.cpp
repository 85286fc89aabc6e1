// Kafka refuses a commit whose metadata is longer than `offset.metadata.max.bytes`.
//
// The bare mock stores commit metadata of any size, so no run would notice a subject that writes too much.
//
// This feature enforces Kafka's default limit. If any partition of an OffsetCommit exceeds the limit, the
// whole request is refused.

#include <algorithm>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/group.hpp"

namespace tarry::sim {
namespace {

class CommitMetadataLimit final : public Interceptor {
 public:
  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::offset_commit) return pass(connection, request);
    const auto commit = protocol::GroupRequest::decode(request);
    const auto too_large = [](const protocol::CommittedOffset& offset) {
      return offset.metadata.size() > max_offset_metadata;
    };
    if (std::ranges::none_of(protocol::committed_offsets(commit), too_large))
      return pass(connection, request);
    return protocol::commit_error_reply(commit, protocol::Error::offset_metadata_too_large);
  }
};

}  // namespace

std::unique_ptr<Interceptor> limit_commit_metadata() { return std::make_unique<CommitMetadataLimit>(); }

}  // namespace tarry::sim
