#pragma once

#include <librdkafka/rdkafka.h>

#include <optional>
#include <string>

#include "tarry/config.hpp"

// Looks for signs that a route whose group has no offsets is not new, but was renamed or has lost its
// offsets. Both functions block, and throw QueryError. They pass over topics that they may not read.

namespace tarry::kafka {

/// A topic that the route writes, and whose newest records came from records that the source still has.
std::optional<std::string> find_forwarded_records(rd_kafka_t& client, const Route& route,
                                                  const Config& config);

/// A store with its default name that holds schedules from the route's source, and is no configured route's.
std::optional<std::string> find_abandoned_store(rd_kafka_t& client, const Route& route, const Config& config);

}  // namespace tarry::kafka
