#pragma once

#include <librdkafka/rdkafka.h>

#include <span>

#include "engine/base/handle.hpp"

// Smart pointers that own librdkafka's objects.
namespace tarry::kafka {

/// Never waits for a broker. A consumer leaves its group beforehand, in a separate step that has a deadline.
inline void destroy_client(rd_kafka_t* client) {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

/// Every handle that was made from a client must be destroyed before that client.
using Client = Handle<rd_kafka_t, destroy_client>;
using Conf = Handle<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Error = Handle<rd_kafka_error_t, rd_kafka_error_destroy>;
using Event = Handle<rd_kafka_event_t, rd_kafka_event_destroy>;
using Headers = Handle<rd_kafka_headers_t, rd_kafka_headers_destroy>;
using Message = Handle<rd_kafka_message_t, rd_kafka_message_destroy>;
using Metadata = Handle<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;
using PartitionList = Handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using TopicPartition = Handle<rd_kafka_topic_partition_t, rd_kafka_topic_partition_destroy>;
using Queue = Handle<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using Topic = Handle<rd_kafka_topic_t, rd_kafka_topic_destroy>;

inline PartitionList make_partition_list() { return PartitionList{rd_kafka_topic_partition_list_new(0)}; }

inline std::span<rd_kafka_topic_partition_t> elements(const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}

}  // namespace tarry::kafka
