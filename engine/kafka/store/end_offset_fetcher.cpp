#include "engine/kafka/store/end_offset_fetcher.hpp"

#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration EndOffsetFetcher::step(os::WorkerQueues<Request, Answer>& queues) {
  for (const core::ListEndOffsets& sound : queues.take_requests()) {
    try {
      queues.answer(carry_out(sound));
      failing_ = false;
    } catch (const QueryError& error) {
      if (!std::exchange(failing_, true))
        log::warn("{}: nothing fires, because it {}", settings_.route.name, error.what());
      queues.answer({});
    }
  }
  return until_woken;
}

core::EndOffsetsResult EndOffsetFetcher::carry_out(const core::ListEndOffsets& sound) {
  const std::string& topic = settings_.route.from;
  if (!client_) {
    // A cancel counts from its acknowledgement, whatever transaction is open before it.
    client_ = make_client(RD_KAFKA_CONSUMER,
                          offset_query_conf(settings_.route, settings_.properties, "read_uncommitted"));
    await_brokers(*client_, topic);
  }
  discard_events(*client_);
  core::EndOffsetsResult sounding{count_partitions(*client_, topic)};
  const PartitionList list = sounding.partitions == sound.expected_count
                                 ? list_of(topic, sound.partitions)
                                 : all_partitions(topic, sounding.partitions);
  sounding.ends = read_end_offsets(*client_, *list);
  return sounding;
}

}  // namespace tarry::kafka
