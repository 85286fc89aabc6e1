#include "engine/kafka/start/read_records.hpp"

#include "engine/kafka/client.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/partition_list.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/store/assigned_consumer.hpp"
#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

constexpr std::size_t prefetch_bytes = std::size_t{1} << 20;

}  // namespace

Ranges read_log_ranges(rd_kafka_t& client, const std::string& topic) {
  const std::int32_t partitions = count_partitions(client, topic);
  const auto ends = read_end_offsets(client, *all_partitions(topic, partitions));
  Ranges ranges;
  for (const auto& [id, begin] :
       read_offsets_at(client, *all_partitions(topic, partitions), RD_KAFKA_OFFSET_BEGINNING)) {
    if (begin < ends.at(id)) ranges[id] = {begin, ends.at(id)};
  }
  return ranges;
}

bool read_records(const Route& route, const Config& config, const std::string& topic, Ranges ranges,
                  const std::function<void(PartitionId, const Record&)>& visit, Duration patience) {
  if (ranges.empty()) return true;
  os::WakeEvent wake_event;
  WakeFn wake = [&] { wake_event.signal(); };
  AssignedConsumer consumer{inspector_conf(route, config.kafka, prefetch_bytes), topic, wake};
  for (const auto& [id, range] : ranges) consumer.start(static_cast<std::int32_t>(id), range.begin);
  SteadyTime deadline = os::read_clocks().steady + patience;
  while (!ranges.empty() && os::read_clocks().steady < deadline) {
    const std::optional<AssignedConsumer::Progress> progress = consumer.poll();
    if (!progress) {
      wake_event.sleep(deadline - os::read_clocks().steady);
      continue;
    }
    deadline = os::read_clocks().steady + patience;
    const PartitionId id{progress->partition};
    if (progress->message != nullptr) visit(id, to_record(*progress->message));
    if (progress->message != nullptr && progress->next < ranges.at(id).end) continue;
    ranges.erase(id);
    consumer.stop(progress->partition);
  }
  return ranges.empty();
}

}  // namespace tarry::kafka
