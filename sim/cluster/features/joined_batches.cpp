// The mock gives one batch for each partition in a Fetch, whatever its size, so catching up would take a
// round trip for each. Kafka gives as many as fit the limits, and goes past them only for the first.
//
// The mock also searches a partition from its start for each, which would make a long run's time quadratic.
// So once a partition with many batches is read, those that the mock accepts from then on are remembered
// here.

#include <algorithm>
#include <utility>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/batch.hpp"
#include "sim/protocol/fetch.hpp"
#include "sim/protocol/produce.hpp"

namespace tarry::sim {
namespace {

constexpr std::int64_t short_search = 32;

/// The latest batches of a partition.
struct Tail {
  std::int64_t appends = 0;
  bool is_read = false;
  std::map<std::int64_t, std::string> by_end{};

  /// Null if it is not remembered.
  [[nodiscard]] const std::string* batch_with(std::int64_t offset) const {
    const auto found = by_end.upper_bound(offset);
    return found != by_end.end() && protocol::Batch::decode(found->second).base_offset <= offset
               ? &found->second
               : nullptr;
  }
};

class JoinedBatches final : public Interceptor {
 public:
  explicit JoinedBatches(ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api == protocol::Api::fetch) return join(connection, request);
    protocol::Reply reply = pass(connection, request);
    if (request.api == protocol::Api::produce)
      remember(protocol::Produce::decode(request), protocol::ProduceReply::decode(reply));
    return reply;
  }

 private:
  void remember(const protocol::Produce& produce, const protocol::ProduceReply& reply) {
    const ClusterState::Partition* partition = state_->find(produce.topic, produce.partition);
    if (partition == nullptr || reply.error != protocol::Error::none) return;
    Tail& tail = tails_[partition];
    if (++tail.appends < short_search || !tail.is_read) return;
    // A retried batch is answered with its first offset, and is there already.
    tail.by_end.try_emplace(reply.base_offset + produce.batch.count,
                            produce.batch.placed_at(reply.base_offset));
  }

  protocol::Reply join(Connection& connection, const protocol::Request& request) {
    const auto fetch = protocol::Fetch::decode(request);
    // The mock still says whether each may be read, and where it ends. At the end it searches for nothing.
    protocol::Fetch for_mock = fetch;
    for (protocol::Fetch::Partition& asked : for_mock.partitions) {
      if (remembered(asked) != nullptr) asked.offset = state_->find(asked.topic, asked.index)->end_offset;
    }
    auto reply = protocol::FetchReply::decode(pass(connection, for_mock.encode()));
    std::int64_t total = 0;
    for (std::size_t i = 0; i < reply.partitions.size(); ++i) {
      protocol::Fetch::Partition asked = fetch.partitions.at(i);
      protocol::FetchReply::Partition& given = reply.partitions[i];
      std::string batch = std::exchange(given.batches, {});
      if (asked.offset != for_mock.partitions[i].offset && given.error == protocol::Error::none)
        batch = batch_at(connection, asked);
      while (!batch.empty()) {
        const bool fits = total + std::ssize(batch) <= fetch.max_bytes &&
                          std::ssize(given.batches) + std::ssize(batch) <= asked.max_bytes;
        if (!fits && total > 0) break;
        total += std::ssize(batch);
        const auto decoded = protocol::Batch::decode(batch);
        given.batches += decoded.placed_at(decoded.base_offset);
        asked.offset = decoded.end_offset();
        batch = asked.offset < given.end_offset ? batch_at(connection, asked) : "";
      }
    }
    return reply.encode();
  }

  const std::string* remembered(const protocol::Fetch::Partition& asked) {
    const ClusterState::Partition* partition = state_->find(asked.topic, asked.index);
    if (partition == nullptr) return nullptr;
    Tail& tail = tails_[partition];
    tail.is_read = true;
    // Whoever goes back further is served by the mock.
    constexpr std::int64_t kept_behind_reader = 1000;
    tail.by_end.erase(tail.by_end.begin(), tail.by_end.lower_bound(asked.offset - kept_behind_reader));
    return tail.batch_with(asked.offset);
  }

  std::string batch_at(Connection& connection, const protocol::Fetch::Partition& asked) {
    if (const std::string* batch = remembered(asked)) return *batch;
    const protocol::Fetch one{.max_bytes = asked.max_bytes, .partitions = {asked}};
    return std::move(protocol::FetchReply::decode(pass(connection, one.encode())).partitions.at(0).batches);
  }

  ClusterState* state_;
  std::map<const ClusterState::Partition*, Tail> tails_;  ///< Never iterated: its order is by address.
};

}  // namespace

std::unique_ptr<Interceptor> join_batches(ClusterState& state) {
  return std::make_unique<JoinedBatches>(state);
}

}  // namespace tarry::sim
