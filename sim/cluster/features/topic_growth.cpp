// The mock cannot add partitions. So each topic is created at its final size, and Metadata leaves out the
// partitions that do not exist yet.

#include "sim/cluster/features/features.hpp"

namespace tarry::sim {
namespace {

// The mock's own is a heap address, which would differ from run to run.
constexpr std::string_view cluster_id = "tarry-sim";

/// Runs `read`, and gives the bytes that it consumed.
std::string_view span_of(protocol::Decoder& in, auto read) {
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
    in.take(std::int64_t{sizeof(BrokerId)} * in.count());  // Those in sync.
  }
}

class TopicGrowth final : public Interceptor {
 public:
  explicit TopicGrowth(const ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    protocol::Reply reply = pass(connection, request);
    if (request.api != protocol::Api::metadata) return reply;

    protocol::Decoder in{reply};
    protocol::Encoder out;
    out.raw(span_of(in, [&] { skip_brokers(in); }));
    in.string();
    out.string(cluster_id).write(in.read<BrokerId>());  // And the controller.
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
    const std::int32_t all = in.count();
    const auto topic = state_->topics.find(name);
    const std::int32_t shown = topic == state_->topics.end() ? all : topic->second.visible;
    out.write(shown).raw(span_of(in, [&] { skip_partitions(in, shown); }));
    skip_partitions(in, all - shown);
  }

  const ClusterState* state_;
};

}  // namespace

std::unique_ptr<Interceptor> hide_future_partitions(const ClusterState& state) {
  return std::make_unique<TopicGrowth>(state);
}

}  // namespace tarry::sim
