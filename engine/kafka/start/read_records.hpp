#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <map>
#include <string>

#include "engine/base/checkpoint.hpp"
#include "engine/base/record.hpp"
#include "tarry/config.hpp"

// Lets a route look at a few records before it starts. These functions block.
namespace tarry::kafka {

using Ranges = std::map<PartitionId, OffsetRange>;

/// Empty partitions are left out. Throws QueryError.
Ranges read_log_ranges(rd_kafka_t& client, const std::string& topic);

/// Gives up in silence after a few seconds, as it must on a topic that the route may only write to.
void read_records(const Route& route, const Config& config, const std::string& topic, Ranges ranges,
                  const std::function<void(PartitionId, const Record&)>& visit);

}  // namespace tarry::kafka
