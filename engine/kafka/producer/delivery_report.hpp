#pragma once

#include <librdkafka/rdkafka.h>

#include <span>
#include <string>

#include "engine/kafka/producer/producer_record.hpp"
#include "tarry/config.hpp"

// The result of producing one record, and what the Kafka sinks conclude from it.
namespace tarry::kafka {

struct DeliveryReport {
  ProducerRecord producer_record;
  rd_kafka_resp_err_t error;
  core::RecordMetadata metadata{};  ///< Meaningful only if there is no error.
};

/// Whether the error is about what the batch holds, and so shows that the producer and the target work.
bool blames_a_record(const DeliveryReport& report);

/// Whether an isolated send was refused for its size.
bool is_too_large_alone(const DeliveryReport& report);

/// Whether the error says only that the brokers did not answer in time.
bool is_unanswered(rd_kafka_resp_err_t error);

/// Decides from the error whether the record, its batch or the producer is at fault. Only an isolated send
/// can be `failed` or `refused`, because Kafka refuses a batch as a whole.
core::SendOutcome outcome_of(const DeliveryReport& report);

/// If several batched records were refused as too large, lowers `batch.size` in `properties` for the next
/// producer. librdkafka does not split a batch that is too large. Returns whether it did.
bool shrink_batch_size(std::span<const DeliveryReport> reports, Properties& properties);

/// Whether the report is for an isolated dead letter that was refused as too large, and might fit without its
/// added headers. If so, this also logs a warning.
bool should_resend_without_headers(const DeliveryReport& report, const std::string& route);

}  // namespace tarry::kafka
