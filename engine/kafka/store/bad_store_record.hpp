#pragma once

#include <librdkafka/rdkafka.h>

#include <exception>
#include <string_view>

#include "engine/os/log.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// Logs a record in the store that cannot be decoded. The route never erases such a record.
inline void log_bad_store_record(const Route& route, const rd_kafka_message_t& message,
                                 const std::exception& cause,
                                 std::string_view consequence = "it stays in the store, and does not fire") {
  log::error("{}: cannot read {}/{}/{}: {}; {}", route.name, route.store, message.partition, message.offset,
             cause.what(), consequence);
}

}  // namespace tarry::kafka
