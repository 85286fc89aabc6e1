// The mock lets an empty Fetch wait out its whole time, even if a record arrives, which adds up to
// fetch.wait.max.ms to every delivery. Kafka answers as soon as there is something.

#include <algorithm>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/fetch.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {
namespace {

class LongPoll final : public Interceptor {
 public:
  explicit LongPoll(ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api != protocol::Api::fetch) return pass(connection, request);
    protocol::Fetch fetch = protocol::Fetch::decode(request);
    const auto is_idle = [&](const protocol::Fetch::Partition& asked) {
      const ClusterState::Partition* partition = state_->find(asked.topic, asked.index);
      if (partition == nullptr || partition->leader != connection.broker()) return false;
      const std::int64_t readable = fetch.read_committed ? partition->stable_offset() : partition->end_offset;
      return readable <= asked.offset && asked.offset <= partition->end_offset;
    };
    const auto is_unplanned = [&](const protocol::Fetch::Partition& asked) {
      return !state_->topics.contains(asked.topic);
    };
    // Only the mock knows where a topic that it created by itself ends.
    if (std::ranges::any_of(fetch.partitions, is_unplanned)) return pass(connection, request);

    FiberScheduler& scheduler = Simulation::current().scheduler();
    for (const Instant deadline = scheduler.now() + fetch.max_wait;
         std::ranges::all_of(fetch.partitions, is_idle);) {
      if (!scheduler.wait(state_->changed, deadline)) return empty_reply(fetch);
    }
    fetch.max_wait = {};
    protocol::Request at_once = fetch.encode();
    at_once.client_id = request.client_id;
    return pass(connection, at_once);
  }

 private:
  protocol::Reply empty_reply(const protocol::Fetch& fetch) {
    protocol::FetchReply reply;
    reply.partitions.reserve(fetch.partitions.size());
    for (const protocol::Fetch::Partition& asked : fetch.partitions) {
      reply.partitions.push_back(
          {.topic = std::string{asked.topic},
           .index = asked.index,
           .end_offset = state_->find(asked.topic, asked.index)->end_offset,
           .stable_offset = fetch.read_committed ? std::optional{asked.offset} : std::nullopt});
    }
    return reply.encode();
  }

  ClusterState* state_;
};

}  // namespace

std::unique_ptr<Interceptor> hold_empty_fetches(ClusterState& state) {
  return std::make_unique<LongPoll>(state);
}

}  // namespace tarry::sim
