// Past 5 MiB in a partition, the mock drops its oldest batches, which would look like the engine's loss.

#include <fmt/core.h>

#include "sim/cluster/features/features.hpp"
#include "sim/protocol/produce.hpp"

namespace tarry::sim {
namespace {

class LogGuard final : public Interceptor {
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

std::unique_ptr<Interceptor> guard_log_size() { return std::make_unique<LogGuard>(); }

}  // namespace tarry::sim
