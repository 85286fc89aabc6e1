// The mock lets an empty Fetch wait out its whole time, even if a record arrives, which adds up to
// fetch.wait.max.ms to every delivery. Kafka answers as soon as there is something.

#include <algorithm>

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/wire/fetch.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

class LongPoll final : public Layer {
 public:
  explicit LongPoll(Topology& topology) : topology_{&topology} {}

  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api != wire::Api::fetch) return pass(connection, request);
    wire::Fetch fetch = wire::Fetch::decode(request);
    const auto is_idle = [&](const wire::Fetch::Partition& asked) {
      const Topology::Partition* partition = topology_->find(asked.topic, asked.index);
      if (partition == nullptr || partition->leader != connection.broker()) return false;
      const std::int64_t readable = fetch.read_committed ? partition->stable_offset() : partition->end_offset;
      return readable <= asked.offset && asked.offset <= partition->end_offset;
    };
    const auto is_unplanned = [&](const wire::Fetch::Partition& asked) {
      return !topology_->topics.contains(asked.topic);
    };
    // Only the mock knows where a topic that it created by itself ends.
    if (std::ranges::any_of(fetch.partitions, is_unplanned)) return pass(connection, request);

    Scheduler& scheduler = Simulation::current().scheduler();
    for (const Instant deadline = scheduler.now() + fetch.max_wait;
         std::ranges::all_of(fetch.partitions, is_idle);) {
      if (!scheduler.wait(topology_->changed, deadline)) return empty_reply(fetch);
    }
    fetch.max_wait = {};
    wire::Request at_once = fetch.encode();
    at_once.client_id = request.client_id;
    return pass(connection, at_once);
  }

 private:
  wire::Reply empty_reply(const wire::Fetch& fetch) {
    wire::FetchReply reply;
    reply.partitions.reserve(fetch.partitions.size());
    for (const wire::Fetch::Partition& asked : fetch.partitions) {
      reply.partitions.push_back(
          {.topic = std::string{asked.topic},
           .index = asked.index,
           .end_offset = topology_->find(asked.topic, asked.index)->end_offset,
           .stable_offset = fetch.read_committed ? std::optional{asked.offset} : std::nullopt});
    }
    return reply.encode();
  }

  Topology* topology_;
};

}  // namespace

std::unique_ptr<Layer> hold_empty_fetches(Topology& topology) { return std::make_unique<LongPoll>(topology); }

}  // namespace tarry::sim
