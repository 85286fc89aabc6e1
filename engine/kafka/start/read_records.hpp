#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <map>
#include <string>

#include "engine/base/checkpoint.hpp"
#include "engine/base/record.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/range_reader.hpp"
#include "tarry/config.hpp"

// Lets a route look at a few records before it starts. These functions block.
namespace tarry::kafka {

/// The first and the end offset of each partition. Throws QueryError.
Ranges read_offset_ranges(rd_kafka_t& client, const std::string& topic);
/// The same, without the empty partitions.
Ranges read_log_ranges(rd_kafka_t& client, const std::string& topic);

/// Returns false if it gives up, as it must on a topic that the route may only write to. It does that once
/// nothing has arrived for the time `patience`.
bool read_records(const Route& route, const Properties& properties, const std::string& topic, Ranges ranges,
                  const std::function<void(PartitionId, const Record&)>& visit,
                  Duration patience = query_timeout);

}  // namespace tarry::kafka
