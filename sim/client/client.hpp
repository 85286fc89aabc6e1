#pragma once

#include <librdkafka/rdkafka.h>

#include <span>
#include <string>

#include "sim/base/handle.hpp"
#include "tarry/config.hpp"

// The simulator's own Kafka clients: they write the workloads, read the targets and manage a real cluster.
// They share no code with the engine's clients, which are under test.
namespace tarry::sim::client {

/// Destroys a client without leaving its consumer group, so that it never waits for a broker.
inline void destroy(rd_kafka_t* client) {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

/// A client must outlive every handle that is made from it.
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

/// Applies the properties on top of what `conf` already has. Throws ConfigError.
void set_properties(rd_kafka_conf_t& conf, const Properties& properties);

/// The value that a property has in `conf`. Empty if the loaded librdkafka has no such property.
std::string get_property(const rd_kafka_conf_t& conf, const char* name);

/// Throws ConfigError if the properties contradict each other.
Client make_client(rd_kafka_type_t type, Conf conf);

inline PartitionList make_partition_list() { return PartitionList{rd_kafka_topic_partition_list_new(0)}; }

inline std::span<rd_kafka_topic_partition_t> elements(const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}

}  // namespace tarry::sim::client
