#include "engine/kafka/store/end_offset_fetcher.hpp"

#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration EndOffsetFetcher::step(os::WorkerQueues<Request, Reply>& queues) {
  for (const core::ListEndOffsets& request : queues.take_requests()) {
    try {
      queues.add_reply(fetch(request));
      failing_ = false;
    } catch (const QueryError& error) {
      if (!std::exchange(failing_, true))
        log::warn("{}: nothing fires, because it {}", settings_.route.name, error.what());
      queues.add_reply({});
    }
  }
  return until_woken;
}

core::EndOffsetsResult EndOffsetFetcher::fetch(const core::ListEndOffsets& request) {
  const std::string& topic = settings_.route.from;
  if (!client_) {
    // A cancel counts from its acknowledgement, so the end offset must include it even if a transaction is
    // open before it.
    client_ = make_client(RD_KAFKA_CONSUMER,
                          offset_query_conf(settings_.route, settings_.properties, "read_uncommitted"));
    await_brokers(*client_, topic);
  }
  discard_events(*client_);
  core::EndOffsetsResult result{count_partitions(*client_, topic)};
  const PartitionList list = result.partitions == request.expected_count
                                 ? list_of(topic, request.partitions)
                                 : all_partitions(topic, result.partitions);
  result.ends = read_end_offsets(*client_, *list);
  return result;
}

}  // namespace tarry::kafka
