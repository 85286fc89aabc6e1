// The mock cannot add partitions. So each topic is created at its final size, and Metadata leaves out the
// partitions that do not exist yet.

#include "sim/cluster/corrections/corrections.hpp"

namespace tarry::sim {
namespace {

// The mock's own is a heap address, which would differ from run to run.
constexpr std::string_view cluster_id = "tarry-sim";

/// Runs `read`, and gives the bytes that it consumed.
std::string_view span_of(wire::Decoder& in, auto read) {
  const std::string_view before = in.rest();
  read();
  return before.substr(0, before.size() - in.rest().size());
}

void skip_brokers(wire::Decoder& in) {
  for (std::int32_t brokers = in.count(); brokers > 0; --brokers) {
    in.skip<BrokerId>();
    in.string();              // Host.
    in.skip<std::int32_t>();  // Port.
    in.string();              // Rack.
  }
}

void skip_partitions(wire::Decoder& in, std::int32_t count) {
  for (; count > 0; --count) {
    in.skip<wire::Error, std::int32_t, BrokerId>();
    in.take(std::int64_t{sizeof(BrokerId)} * in.count());  // Replicas.
    in.take(std::int64_t{sizeof(BrokerId)} * in.count());  // Those in sync.
  }
}

class TopicGrowth final : public Layer {
 public:
  explicit TopicGrowth(const Topology& topology) : topology_{&topology} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    wire::Reply reply = pass(connection, request);
    if (request.api != wire::Api::metadata) return reply;

    wire::Decoder in{reply};
    wire::Encoder out;
    out.raw(span_of(in, [&] { skip_brokers(in); }));
    in.string();
    out.string(cluster_id).write(in.read<BrokerId>());  // And the controller.
    const std::int32_t topics = in.count();
    out.write(topics);
    for (std::int32_t i = 0; i < topics; ++i) copy_topic(in, out);
    return out.finish();
  }

 private:
  void copy_topic(wire::Decoder& in, wire::Encoder& out) const {
    out.write(in.read<wire::Error>());
    const std::string_view name = in.string();
    out.string(name).write(in.read<std::int8_t>());  // Whether it is internal.
    const std::int32_t all = in.count();
    const auto topic = topology_->topics.find(name);
    const std::int32_t shown = topic == topology_->topics.end() ? all : topic->second.visible;
    out.write(shown).raw(span_of(in, [&] { skip_partitions(in, shown); }));
    skip_partitions(in, all - shown);
  }

  const Topology* topology_;
};

}  // namespace

std::unique_ptr<Layer> hide_future_partitions(const Topology& topology) {
  return std::make_unique<TopicGrowth>(topology);
}

}  // namespace tarry::sim
