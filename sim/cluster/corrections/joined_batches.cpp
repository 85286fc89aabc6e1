// The mock gives one batch for each partition in a Fetch, whatever its size, so catching up would take a
// round trip for each. Kafka gives as many as fit the limits, and goes past them only for the first.

#include <utility>

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/wire/batch.hpp"
#include "sim/cluster/wire/fetch.hpp"

namespace tarry::sim {
namespace {

class JoinedBatches final : public Layer {
 public:
  wire::Reply handle(Connection& connection, const wire::Request& request) override {
    if (request.api != wire::Api::fetch) return pass(connection, request);
    const auto fetch = wire::Fetch::decode(request);
    auto reply = wire::FetchReply::decode(pass(connection, request));
    std::int64_t total = 0;
    for (std::size_t i = 0; i < reply.partitions.size(); ++i) {
      wire::Fetch::Partition asked = fetch.partitions.at(i);
      wire::FetchReply::Partition& given = reply.partitions[i];
      for (std::string batch = std::exchange(given.batches, {}); !batch.empty();) {
        const bool fits = total + std::ssize(batch) <= fetch.max_bytes &&
                          std::ssize(given.batches) + std::ssize(batch) <= asked.max_bytes;
        if (!fits && total > 0) break;
        total += std::ssize(batch);
        given.batches += batch;
        asked.offset = wire::Batch::decode(batch).end_offset();
        batch = asked.offset < given.end_offset ? next_batch(connection, asked) : "";
      }
    }
    return reply.encode();
  }

 private:
  std::string next_batch(Connection& connection, const wire::Fetch::Partition& asked) {
    const wire::Fetch one{.max_bytes = asked.max_bytes, .partitions = {asked}};
    return std::move(wire::FetchReply::decode(pass(connection, one.encode())).partitions.at(0).batches);
  }
};

}  // namespace

std::unique_ptr<Layer> join_batches() { return std::make_unique<JoinedBatches>(); }

}  // namespace tarry::sim
