#include "sim/client/queries.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tarry::sim::client {
namespace {

constexpr int timeout_ms = 3000;

void require_success(rd_kafka_resp_err_t error, const std::string& what) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw QueryError{fmt::format("cannot {} yet: {}", what, rd_kafka_err2str(error))};
}

PartitionList first_partitions(const std::string& topic, std::int32_t count) {
  PartitionList list = make_partition_list();
  rd_kafka_topic_partition_list_add_range(list.get(), topic.c_str(), 0, count - 1);
  return list;
}

}  // namespace

std::int32_t count_partitions(rd_kafka_t& client, const std::string& topic) {
  const Topic handle{rd_kafka_topic_new(&client, topic.c_str(), nullptr)};
  const rd_kafka_metadata_t* raw = nullptr;
  rd_kafka_resp_err_t error = rd_kafka_metadata(&client, 0, handle.get(), &raw, timeout_ms);
  if (const Metadata metadata{raw}; metadata && metadata->topic_cnt == 1) {
    if (metadata->topics->partition_cnt > 0) return metadata->topics->partition_cnt;
    error = metadata->topics->err;
  }
  throw QueryError{fmt::format("cannot count the partitions of {} yet: {}", topic, rd_kafka_err2str(error))};
}

std::vector<std::int64_t> read_end_offsets(rd_kafka_t& client, const std::string& topic,
                                           std::int32_t partitions) {
  const std::string what = fmt::format("find where the partitions of {} end", topic);
  const PartitionList list = first_partitions(topic, partitions);
  for (auto& element : elements(*list)) element.offset = RD_KAFKA_OFFSET_END;
  require_success(rd_kafka_offsets_for_times(&client, list.get(), timeout_ms), what);
  std::vector<std::int64_t> offsets(static_cast<std::size_t>(partitions));
  for (const auto& element : elements(*list)) {
    require_success(element.err, what);
    if (element.offset < 0) require_success(RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE, what);
    offsets.at(static_cast<std::size_t>(element.partition)) = element.offset;
  }
  return offsets;
}

std::vector<std::int64_t> read_committed_offsets(rd_kafka_t& consumer, const std::string& topic,
                                                 std::int32_t partitions) {
  const std::string what = "read the committed offsets";
  const PartitionList list = first_partitions(topic, partitions);
  require_success(rd_kafka_committed(&consumer, list.get(), timeout_ms), what);
  std::vector<std::int64_t> offsets(static_cast<std::size_t>(partitions));
  for (const auto& element : elements(*list)) {
    require_success(element.err, what);
    offsets.at(static_cast<std::size_t>(element.partition)) = std::max<std::int64_t>(element.offset, 0);
  }
  return offsets;
}

}  // namespace tarry::sim::client
