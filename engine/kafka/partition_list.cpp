#include "engine/kafka/partition_list.hpp"

namespace tarry::kafka {

rd_kafka_resp_err_t first_error(rd_kafka_resp_err_t overall, const rd_kafka_topic_partition_list_t* list) {
  if (overall != RD_KAFKA_RESP_ERR_NO_ERROR || list == nullptr) return overall;
  for (const auto& element : elements(*list)) {
    if (element.err != RD_KAFKA_RESP_ERR_NO_ERROR) return element.err;
  }
  return overall;
}

PartitionList all_partitions(const std::string& topic, std::int32_t count) {
  PartitionList list = make_partition_list();
  rd_kafka_topic_partition_list_add_range(list.get(), topic.c_str(), 0, count - 1);
  return list;
}

PartitionList list_of(const std::string& topic, std::span<const PartitionId> partitions) {
  PartitionList list = make_partition_list();
  for (const PartitionId id : partitions)
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), static_cast<std::int32_t>(id));
  return list;
}

}  // namespace tarry::kafka
