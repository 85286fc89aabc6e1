#pragma once

#include <functional>
#include <optional>
#include <string>

#include "engine/kafka/handles.hpp"
#include "engine/kafka/queries.hpp"
#include "tarry/config.hpp"

// Requests to Kafka's Admin API. Each call blocks for a few seconds at most, and throws QueryError on
// failure.
namespace tarry::kafka {

/// Thrown by any call if the request failed as a whole, usually by a timeout. Any other QueryError is the
/// broker's answer about the topic.
class NoAnswerError : public QueryError {
 public:
  using QueryError::QueryError;
};

using AdminOptions = Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy>;

/// Options that make a request fail after `query_timeout`.
AdminOptions admin_options(rd_kafka_t& client);

using AdminRequest = std::function<void(const rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* replies)>;

/// Makes a request, and returns the event with its result.
Event call_admin_api(rd_kafka_t& client, const AdminRequest& request);

/// The topic's configuration, such as `retention.ms`.
Properties read_topic_settings(rd_kafka_t& client, const std::string& topic);

/// Creates a topic. If the topic exists, it is left as it is.
void create_topic(rd_kafka_t& client, const std::string& topic, std::int32_t partitions,
                  std::int32_t replicas, const Properties& settings);

}  // namespace tarry::kafka
