#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <string>
#include <vector>

namespace tarry::kafka {

/// Whether the loaded librdkafka can ask for topic ids, as it can from 2.3 on.
bool can_read_topic_ids();

/// The id of each topic that exists, and an empty text for each that does not. A topic gets a new id when it
/// is deleted and made again. Topics about which the brokers say neither are left out. Throws QueryError.
std::map<std::string, std::string> read_topic_ids(rd_kafka_t& client, const std::vector<std::string>& topics);

}  // namespace tarry::kafka
