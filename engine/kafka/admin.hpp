#pragma once

#include <string>

#include "engine/kafka/queries.hpp"
#include "tarry/config.hpp"

// Administration of topics. Each call blocks for a few seconds at most, and throws QueryError.
namespace tarry::kafka {

/// The brokers gave no answer at all.
class Unanswered : public QueryError {
 public:
  using QueryError::QueryError;
};

Properties settings_of(rd_kafka_t& client, const std::string& topic);

/// With the cluster's default replication. One that exists already is left as it is.
void create_topic(rd_kafka_t& client, const std::string& topic, std::int32_t partitions,
                  const Properties& settings);

}  // namespace tarry::kafka
