#include "engine/kafka/store/end_offset_fetcher.hpp"

#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {

Duration EndOffsetFetcher::step(os::WorkerQueues<Request, Reply>& queues) {
  for (const core::ListEndOffsets& request : queues.take_requests()) {
    try {
      queues.add_reply(fetch(request));
    } catch (const QueryError& error) {
      log::warn("{}: nothing fires, because it {}", settings_.route.name, error.what());
      queues.add_reply({});
    }
  }
  return until_woken;
}

core::EndOffsetsResult EndOffsetFetcher::fetch(core::ListEndOffsets request) {
  if (!reader_) reader_ = std::make_unique<EndOffsetReader>(settings_, settings_.route.from);
  const std::int32_t count = reader_->find_leaders();
  if (count != request.expected_count) {
    request.partitions.clear();
    for (std::int32_t id = 0; id < count; ++id) request.partitions.push_back(PartitionId{id});
  }
  return {count, reader_->read(request.partitions)};
}

}  // namespace tarry::kafka
