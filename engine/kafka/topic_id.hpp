#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <string>
#include <vector>

namespace tarry::kafka {

struct TopicIdentity {
  std::string
      id{};  ///< Empty if the topic does not exist. It changes when the topic is deleted and made again.
  std::size_t partitions = 0;
};

/// Before librdkafka 2.3, every id is the same. Topics about which the brokers say neither are left out.
/// Throws QueryError.
std::map<std::string, TopicIdentity> read_topic_ids(rd_kafka_t& client,
                                                    const std::vector<std::string>& topics);

}  // namespace tarry::kafka
