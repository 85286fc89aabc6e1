#pragma once

#include <optional>
#include <span>
#include <string>

#include "engine/kafka/handles.hpp"
#include "engine/os/wake_event.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// Applies the properties on top of what `conf` has. Throws ConfigError.
void set_properties(rd_kafka_conf_t& conf, const Properties& properties);

/// Nothing if this librdkafka has no such property.
std::optional<std::string> property(const rd_kafka_conf_t& conf, const std::string& name);

/// A configuration that logs to spdlog's default logger. Throws ConfigError.
Conf make_conf(const Properties& properties);

/// Throws ConfigError if the properties contradict each other.
Client make_client(rd_kafka_type_t type, Conf conf);

/// Throws std::runtime_error, saying that it cannot do `what`.
void require(const Error& error, const char* what);
void require(rd_kafka_resp_err_t error, const char* what);
/// Logs an error event after `name`. Throws std::runtime_error if the client has failed for good.
void report_error(rd_kafka_event_t& event, const std::string& name);
/// For a client whose error events nobody else takes.
void discard_events(rd_kafka_t& client);

/// A consumer's place in its group, by which the coordinator tells an owner from a zombie.
struct Membership {
  std::string member_id;
  Handle<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> metadata;
};

inline PartitionList make_partition_list() { return PartitionList{rd_kafka_topic_partition_list_new(0)}; }

inline std::span<rd_kafka_topic_partition_t> elements(const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}

/// An event queue that rings when it stops being empty. The doorbell must outlive it.
class EventQueue {
 public:
  EventQueue(Queue queue, WakeFn& wake);
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;
  ~EventQueue();

  /// Null if it is empty. Never waits.
  Event poll() { return Event{rd_kafka_queue_poll(queue_.get(), 0)}; }
  [[nodiscard]] rd_kafka_queue_t* get() const { return queue_.get(); }

 private:
  Queue queue_;
};

}  // namespace tarry::kafka
