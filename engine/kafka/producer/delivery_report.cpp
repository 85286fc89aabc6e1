#include "engine/kafka/producer/delivery_report.hpp"

#include <algorithm>

#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

// The error code, from librdkafka 2.5 on, for a record whose batch was refused because of another record.
constexpr int another_record_is_invalid = -138;

bool is_too_large(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || error == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE;
}

}  // namespace

bool blames_a_record(const DeliveryReport& report) {
  return is_too_large(report.error) || report.error == RD_KAFKA_RESP_ERR_INVALID_RECORD;
}

bool is_too_large_alone(const DeliveryReport& report) {
  return report.producer_record.send.isolated && is_too_large(report.error);
}

bool is_unanswered(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR__MSG_TIMED_OUT || error == RD_KAFKA_RESP_ERR__TIMED_OUT ||
         error == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE || error == RD_KAFKA_RESP_ERR__TRANSPORT;
}

core::SendOutcome outcome_of(const DeliveryReport& report) {
  using core::SendOutcome;
  switch (report.error) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
      return SendOutcome::accepted;
    // These errors are about the producer, and say nothing about the record.
    case RD_KAFKA_RESP_ERR__PURGE_QUEUE:
    case RD_KAFKA_RESP_ERR__PURGE_INFLIGHT:
    case RD_KAFKA_RESP_ERR__FATAL:
    case RD_KAFKA_RESP_ERR__FENCED:
    case RD_KAFKA_RESP_ERR__STATE:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH:
    case RD_KAFKA_RESP_ERR_INVALID_TXN_STATE:
    case RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER:
    case RD_KAFKA_RESP_ERR_PRODUCER_FENCED:
    case RD_KAFKA_RESP_ERR_UNKNOWN_PRODUCER_ID:
      return SendOutcome::requeued;
    default:
      if (static_cast<int>(report.error) == another_record_is_invalid) return SendOutcome::requeued;
      if (!report.producer_record.send.isolated) return SendOutcome::batch_failed;
      if (report.error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) return SendOutcome::deferred;
      // Any other error, such as a missing topic, lies with the target and may be fixed.
      return blames_a_record(report) ? SendOutcome::refused : SendOutcome::failed;
  }
}

bool shrink_batch_size(std::span<const DeliveryReport> reports, Properties& properties) {
  constexpr std::size_t min_batch_bytes = 256;
  std::size_t records = 0;
  std::size_t bytes = 0;
  for (const DeliveryReport& report : reports) {
    if (!is_too_large(report.error) || report.producer_record.send.isolated) continue;
    ++records;
    bytes += report.producer_record.send.record->content_size();
  }
  if (records < 2) return false;
  std::string& size = properties.try_emplace("batch.size", "1000000").first->second;
  size = std::to_string(std::max(min_batch_bytes, std::min(bytes, std::stoul(size, nullptr, 0)) / 2));
  return true;
}

bool should_resend_without_headers(const DeliveryReport& report, const std::string& route) {
  const core::Send& send = report.producer_record.send;
  if (!send.dead_letter_reason || report.producer_record.omit_headers || !is_too_large_alone(report))
    return false;
  log::warn(
      "{}: the dead letter from offset {} of partition {} is too large with its added headers, and goes "
      "without them",
      route, send.id.offset.value, static_cast<int>(send.id.partition));
  return true;
}

}  // namespace tarry::kafka
