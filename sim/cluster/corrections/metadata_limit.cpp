// The mock stores commit metadata of any size. Kafka refuses more than `offset.metadata.max.bytes`.

#include <algorithm>

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/wire/group.hpp"

namespace tarry::sim {
namespace {

class MetadataLimit final : public Layer {
 public:
  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api != wire::Api::offset_commit) return pass(connection, request);
    const auto commit = wire::GroupRequest::decode(request);
    const auto too_large = [](const wire::CommittedOffset& offset) {
      return offset.metadata.size() > max_offset_metadata;
    };
    if (std::ranges::none_of(wire::committed_offsets(commit), too_large)) return pass(connection, request);
    return wire::commit_refusal(commit, wire::Error::offset_metadata_too_large);
  }
};

}  // namespace

std::unique_ptr<Layer> limit_commit_metadata() { return std::make_unique<MetadataLimit>(); }

}  // namespace tarry::sim
