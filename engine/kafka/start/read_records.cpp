#include "engine/kafka/start/read_records.hpp"

#include "engine/kafka/client.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/partition_list.hpp"
#include "engine/kafka/properties.hpp"

namespace tarry::kafka {
namespace {

constexpr std::size_t prefetch_bytes = std::size_t{1} << 20;

}  // namespace

Ranges read_offset_ranges(rd_kafka_t& client, const std::string& topic) {
  const std::int32_t partitions = count_partitions(client, topic);
  const auto ends = read_end_offsets(client, *all_partitions(topic, partitions));
  Ranges ranges;
  for (const auto& [id, begin] :
       read_offsets_at(client, *all_partitions(topic, partitions), RD_KAFKA_OFFSET_BEGINNING)) {
    ranges[id] = {begin, ends.at(id)};
  }
  return ranges;
}

Ranges read_log_ranges(rd_kafka_t& client, const std::string& topic) {
  Ranges ranges = read_offset_ranges(client, topic);
  std::erase_if(ranges, [](const auto& each) { return each.second.begin >= each.second.end; });
  return ranges;
}

bool read_records(const Route& route, const Properties& properties, const std::string& topic, Ranges ranges,
                  const std::function<void(PartitionId, const Record&)>& visit, Duration patience) {
  if (ranges.empty()) return true;
  const auto visit_message = [&](const rd_kafka_message_t& message) {
    visit(PartitionId{message.partition}, to_record(message));
  };
  return RangeReader{inspector_conf(route, properties, prefetch_bytes), topic}.read(std::move(ranges),
                                                                                    visit_message, patience);
}

}  // namespace tarry::kafka
