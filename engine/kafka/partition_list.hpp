#pragma once

#include <span>
#include <string>

#include "engine/base/types.hpp"
#include "engine/kafka/handles.hpp"

// Helpers for librdkafka's lists of partitions. None of them contacts a broker.
namespace tarry::kafka {

/// A list of the topic's partitions from 0 to `count - 1`.
PartitionList all_partitions(const std::string& topic, std::int32_t count);
PartitionList list_of(const std::string& topic, std::span<const PartitionId> partitions);

/// The request's overall error or, if it has none, the first error of a partition in the list. A request can
/// succeed as a whole and still fail for one partition. `list` may be null.
rd_kafka_resp_err_t first_error(rd_kafka_resp_err_t overall, const rd_kafka_topic_partition_list_t* list);

}  // namespace tarry::kafka
