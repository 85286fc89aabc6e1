#pragma once

#include <librdkafka/rdkafka.h>

#include <span>

#include "sim/base/handle.hpp"
#include "tarry/config.hpp"

// The simulator's own Kafka clients: they write the workloads, read the targets and manage a real cluster.
// They share no code with the engine's clients, which are under test.
namespace tarry::sim::client {

/// Does not wait to leave a consumer group.
inline void destroy(rd_kafka_t* client) {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

/// Must outlive every handle that is made from it.
using Client = Handle<rd_kafka_t, destroy>;
using Conf = Handle<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Error = Handle<rd_kafka_error_t, rd_kafka_error_destroy>;
using Event = Handle<rd_kafka_event_t, rd_kafka_event_destroy>;
using Message = Handle<rd_kafka_message_t, rd_kafka_message_destroy>;
using Metadata = Handle<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;
using PartitionList = Handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using Queue = Handle<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using Topic = Handle<rd_kafka_topic_t, rd_kafka_topic_destroy>;

/// A configuration that logs to spdlog's default logger. Throws ConfigError.
Conf make_conf(const Properties& properties);

/// Later properties replace earlier ones. Throws ConfigError.
void set_properties(rd_kafka_conf_t& conf, const Properties& properties);

/// Throws ConfigError if the properties contradict each other.
Client make_client(rd_kafka_type_t type, Conf conf);

inline PartitionList make_partition_list() { return PartitionList{rd_kafka_topic_partition_list_new(0)}; }

}  // namespace tarry::sim::client
