// Kafka can add partitions to a topic while clients use it.
//
// The bare mock cannot add partitions.
//
// So the cluster creates each topic in the mock at its final size, and this feature removes the partitions
// that do not exist yet from each Metadata reply. `Cluster::grow` reveals them. The feature also replaces the
// cluster id in those replies.

#include "sim/cluster/features/features.hpp"

namespace tarry::sim {
namespace {

// The mock makes its cluster id from a heap address, which would differ from run to run.
constexpr std::string_view cluster_id = "tarry-sim";

/// Calls `read`, and returns the bytes that the call consumed from `in`.
std::string_view bytes_read_by(protocol::Decoder& in, auto read) {
  const std::string_view before = in.rest();
  read();
  return before.substr(0, before.size() - in.rest().size());
}

void skip_brokers(protocol::Decoder& in) {
  for (std::int32_t brokers = in.count(); brokers > 0; --brokers) {
    in.skip<BrokerId>();
    in.string();              // Host.
    in.skip<std::int32_t>();  // Port.
    in.string();              // Rack.
  }
}

void skip_partitions(protocol::Decoder& in, std::int32_t count) {
  for (; count > 0; --count) {
    in.skip<protocol::Error, std::int32_t, BrokerId>();
    in.take(std::int64_t{sizeof(BrokerId)} * in.count());  // Replicas.
    in.take(std::int64_t{sizeof(BrokerId)} * in.count());  // In-sync replicas.
  }
}

class TopicExpansion final : public Interceptor {
 public:
  explicit TopicExpansion(const ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    protocol::Reply reply = pass(connection, request);
    if (request.api != protocol::Api::metadata) return reply;

    protocol::Decoder in{reply};
    protocol::Encoder out;
    out.raw(bytes_read_by(in, [&] { skip_brokers(in); }));
    in.string();                                        // The mock's cluster id.
    out.string(cluster_id).write(in.read<BrokerId>());  // The broker id is the controller's.
    const std::int32_t topics = in.count();
    out.write(topics);
    for (std::int32_t i = 0; i < topics; ++i) copy_topic(in, out);
    return out.finish();
  }

 private:
  void copy_topic(protocol::Decoder& in, protocol::Encoder& out) const {
    out.write(in.read<protocol::Error>());
    const std::string_view name = in.string();
    out.string(name).write(in.read<std::int8_t>());  // Whether it is internal.
    const std::int32_t total = in.count();
    const auto topic = state_->topics.find(name);
    const std::int32_t shown = topic == state_->topics.end() ? total : topic->second.partition_count;
    out.write(shown).raw(bytes_read_by(in, [&] { skip_partitions(in, shown); }));
    skip_partitions(in, total - shown);
  }

  const ClusterState* state_;
};

}  // namespace

std::unique_ptr<Interceptor> hide_future_partitions(const ClusterState& state) {
  return std::make_unique<TopicExpansion>(state);
}

}  // namespace tarry::sim
