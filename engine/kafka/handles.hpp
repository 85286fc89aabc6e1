#pragma once

#include <librdkafka/rdkafka.h>

#include "engine/base/handle.hpp"

namespace tarry::kafka {

/// Leaving the group is a step of its own, with a deadline; destruction never waits for a broker.
inline void destroy_client(rd_kafka_t* client) {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

/// Every other handle made from a client must go before the client does.
using Client = Handle<rd_kafka_t, destroy_client>;
using Conf = Handle<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Error = Handle<rd_kafka_error_t, rd_kafka_error_destroy>;
using Event = Handle<rd_kafka_event_t, rd_kafka_event_destroy>;
using Headers = Handle<rd_kafka_headers_t, rd_kafka_headers_destroy>;
using Message = Handle<rd_kafka_message_t, rd_kafka_message_destroy>;
using Metadata = Handle<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;
using PartitionList = Handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using Position = Handle<rd_kafka_topic_partition_t, rd_kafka_topic_partition_destroy>;
using Queue = Handle<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using Topic = Handle<rd_kafka_topic_t, rd_kafka_topic_destroy>;

}  // namespace tarry::kafka
