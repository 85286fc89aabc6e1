// Kafka keeps a partition's records until its retention limits are reached.
//
// The bare mock silently drops a partition's oldest batches once the partition exceeds 5 MiB. The checks
// would blame the subject for losing those records.
//
// This feature cannot lift the limit. It ends the run with a harness error as soon as the mock drops a batch.

#include <fmt/core.h>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/produce.hpp"

namespace tarry::sim {
namespace {

class LogSizeGuard final : public Interceptor {
 public:
  protocol::Reply handle(Connection& connection, const protocol::Request& request) override {
    protocol::Reply reply = pass(connection, request);
    if (request.api != protocol::Api::produce || protocol::ProduceReply::decode(reply).log_start <= 0)
      return reply;
    const auto produce = protocol::Produce::decode(request);
    throw HarnessError{fmt::format(
        "partition {} of \"{}\" has outgrown the 5 MiB that the mock cluster keeps. Give the topic more "
        "partitions, or the workload more keys, fewer records or a smaller size",
        produce.partition, produce.topic)};
  }
};

}  // namespace

std::unique_ptr<Interceptor> guard_log_size() { return std::make_unique<LogSizeGuard>(); }

}  // namespace tarry::sim
