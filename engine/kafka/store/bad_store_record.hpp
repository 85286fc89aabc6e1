#pragma once

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <stdexcept>

#include "tarry/config.hpp"

namespace tarry::kafka {

/// Throws std::runtime_error for a record in the store that cannot be decoded. The text gives the record's
/// topic, partition and offset, and the decoder's error.
[[noreturn]] inline void throw_bad_store_record(const Route& route, const rd_kafka_message_t& message,
                                                const std::exception& cause) {
  throw std::runtime_error{
      fmt::format("cannot read {}/{}/{}: {}", route.store, message.partition, message.offset, cause.what())};
}

}  // namespace tarry::kafka
