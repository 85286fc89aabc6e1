// Kafka holds a Fetch that finds no records, and answers it as soon as a record arrives.
//
// The bare mock holds such a Fetch for its whole maximum wait, even if a record arrives. That would add up to
// `fetch.wait.max.ms` to every delivery.
//
// This feature does the waiting itself. When there is something to return, it passes the Fetch to the mock
// with a wait of zero.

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
    // A partition is idle if the mock would return neither records nor an error for it.
    const auto is_idle = [&](const protocol::Fetch::Partition& requested) {
      const ClusterState::Partition* partition = state_->find(requested.topic, requested.index);
      if (partition == nullptr || partition->leader != connection.broker()) return false;
      const std::int64_t readable = fetch.read_committed ? partition->stable_offset() : partition->end_offset;
      return readable <= requested.offset && requested.offset <= partition->end_offset;
    };
    const auto is_auto_created = [&](const protocol::Fetch::Partition& requested) {
      return !state_->topics.contains(requested.topic);
    };
    // ClusterState does not track a topic that the mock created on demand, so the mock has to do the waiting.
    if (std::ranges::any_of(fetch.partitions, is_auto_created)) return pass(connection, request);

    FiberScheduler& scheduler = Simulation::current().scheduler();
    for (const Instant deadline = scheduler.now() + fetch.max_wait;
         std::ranges::all_of(fetch.partitions, is_idle);) {
      if (!scheduler.wait(state_->changed, deadline)) return empty_reply(fetch);
    }
    fetch.max_wait = {};
    protocol::Request without_wait = fetch.encode();
    without_wait.client_id = request.client_id;
    return pass(connection, without_wait);
  }

 private:
  protocol::Reply empty_reply(const protocol::Fetch& fetch) {
    protocol::FetchReply reply;
    reply.partitions.reserve(fetch.partitions.size());
    for (const protocol::Fetch::Partition& requested : fetch.partitions) {
      reply.partitions.push_back(
          {.topic = std::string{requested.topic},
           .index = requested.index,
           .end_offset = state_->find(requested.topic, requested.index)->end_offset,
           .stable_offset = fetch.read_committed ? std::optional{requested.offset} : std::nullopt});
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
