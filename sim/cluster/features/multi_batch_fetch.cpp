// Kafka answers a Fetch with as many batches as fit the request's size limits. It exceeds the limits only for
// the first batch.
//
// The bare mock returns one batch for each partition, whatever its size, so catching up would take a round
// trip for each batch.
//
// This feature reads the following batches too, and puts as many in the reply as fit.
//
// It also caches batches, purely for speed. The mock searches a partition from its start for every batch, so
// a long run would take quadratic time. Once a partition has many batches and a consumer, each batch that the
// mock accepts is also kept here.

#include <algorithm>
#include <utility>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/batch.hpp"
#include "sim/protocol/fetch.hpp"
#include "sim/protocol/produce.hpp"

namespace tarry::sim {
namespace {

// With fewer batches than this in a partition, the mock's search is fast enough.
constexpr std::int64_t min_appends_to_cache = 32;

/// The latest batches of a partition.
struct BatchCache {
  std::int64_t appends = 0;
  bool is_read = false;  ///< Some client has fetched from the partition.
  std::map<std::int64_t, std::string> by_end_offset{};

  /// Null if the batch is not in the cache.
  [[nodiscard]] const std::string* batch_containing(std::int64_t offset) const {
    const auto found = by_end_offset.upper_bound(offset);
    return found != by_end_offset.end() && protocol::Batch::decode(found->second).base_offset <= offset
               ? &found->second
               : nullptr;
  }
};

class MultiBatchFetch final : public Interceptor {
 public:
  explicit MultiBatchFetch(ClusterState& state) : state_{&state} {}

  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    if (request.api == protocol::Api::fetch) return handle_fetch(connection, request);
    protocol::Reply reply = pass(connection, request);
    if (request.api == protocol::Api::produce)
      add_to_cache(protocol::Produce::decode(request), protocol::ProduceReply::decode(reply));
    return reply;
  }

 private:
  void add_to_cache(const protocol::Produce& produce, const protocol::ProduceReply& reply) {
    const ClusterState::Partition* partition = state_->find(produce.topic, produce.partition);
    if (partition == nullptr || reply.error != protocol::Error::none) return;
    BatchCache& cache = caches_[partition];
    if (++cache.appends < min_appends_to_cache || !cache.is_read) return;
    // The reply to a retried batch has the batch's original offset, so the batch is not cached twice.
    cache.by_end_offset.try_emplace(reply.base_offset + produce.batch.count,
                                    produce.batch.with_base_offset(reply.base_offset));
  }

  protocol::Reply handle_fetch(Connection& connection, const protocol::Request& request) {
    const auto fetch = protocol::Fetch::decode(request);
    // The mock is asked even about cached partitions, because its reply has their errors and end offsets.
    // Asking at the end offset spares it the search.
    protocol::Fetch mock_fetch = fetch;
    for (protocol::Fetch::Partition& requested : mock_fetch.partitions) {
      if (find_cached(requested) != nullptr)
        requested.offset = state_->find(requested.topic, requested.index)->end_offset;
    }
    auto reply = protocol::FetchReply::decode(pass(connection, mock_fetch.encode()));
    std::int64_t total = 0;
    for (std::size_t i = 0; i < reply.partitions.size(); ++i) {
      protocol::Fetch::Partition requested = fetch.partitions.at(i);
      protocol::FetchReply::Partition& returned = reply.partitions[i];
      std::string batch = std::exchange(returned.batches, {});
      if (requested.offset != mock_fetch.partitions[i].offset && returned.error == protocol::Error::none)
        batch = batch_at(connection, requested);
      while (!batch.empty()) {
        const bool fits = total + std::ssize(batch) <= fetch.max_bytes &&
                          std::ssize(returned.batches) + std::ssize(batch) <= requested.max_bytes;
        if (!fits && total > 0) break;
        total += std::ssize(batch);
        const auto decoded = protocol::Batch::decode(batch);
        returned.batches += decoded.with_base_offset(decoded.base_offset);
        requested.offset = decoded.end_offset();
        batch = requested.offset < returned.end_offset ? batch_at(connection, requested) : "";
      }
    }
    return reply.encode();
  }

  /// Returns the cached batch at the requested offset, or null. Also evicts the batches far behind that
  /// offset.
  const std::string* find_cached(const protocol::Fetch::Partition& requested) {
    const ClusterState::Partition* partition = state_->find(requested.topic, requested.index);
    if (partition == nullptr) return nullptr;
    BatchCache& cache = caches_[partition];
    cache.is_read = true;
    // A consumer that goes back by more than this many offsets is served by the mock.
    constexpr std::int64_t kept_behind_reader = 1000;
    cache.by_end_offset.erase(cache.by_end_offset.begin(),
                              cache.by_end_offset.lower_bound(requested.offset - kept_behind_reader));
    return cache.batch_containing(requested.offset);
  }

  /// Returns the batch at the requested offset, from the cache or else from the mock.
  std::string batch_at(Connection& connection, const protocol::Fetch::Partition& requested) {
    if (const std::string* batch = find_cached(requested)) return *batch;
    const protocol::Fetch one{.max_bytes = requested.max_bytes, .partitions = {requested}};
    return std::move(protocol::FetchReply::decode(pass(connection, one.encode())).partitions.at(0).batches);
  }

  ClusterState* state_;
  /// Never iterate over this map: it is ordered by address, which differs from run to run.
  std::map<const ClusterState::Partition*, BatchCache> caches_;
};

}  // namespace

std::unique_ptr<Interceptor> fetch_multiple_batches(ClusterState& state) {
  return std::make_unique<MultiBatchFetch>(state);
}

}  // namespace tarry::sim
