#include "sim/subjects/reference/producer.hpp"

#include <stdexcept>

namespace tarry::reference {
namespace {

Properties producer_properties(const Properties& properties) {
  return shared::with_overrides(
      properties,
      {
          {"enable.idempotence", "true"},
          // If a send could time out, the records after it could overtake it.
          {"message.timeout.ms", "0"},
          // Nothing leaves before the flush, so a partition gets one request. A broker would let a new
          // producer's second request overtake a first one that it had refused.
          {"linger.ms", "1000"},
          // A record with no key goes to the same partition when it is sent again, and so keeps its place.
          {"partitioner", "murmur2"},
          {"sticky.partitioning.linger.ms", "0"},
      });
}

rd_kafka_resp_err_t count_end_txn(rd_kafka_t* /*client*/, int /*socket*/, const char* /*broker*/,
                                  std::int32_t /*broker_id*/, std::int16_t api_key, std::int16_t /*version*/,
                                  std::int32_t /*correlation_id*/, std::size_t /*size*/, void* count) {
  constexpr std::int16_t end_txn = 26;
  if (api_key == end_txn) ++*static_cast<std::atomic<int>*>(count);
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t watch_requests(rd_kafka_t* client, const rd_kafka_conf_t* /*conf*/, void* count,
                                   char* /*error*/, std::size_t /*error_size*/) {
  return rd_kafka_interceptor_add_on_request_sent(client, "reference", count_end_txn, count);
}

}  // namespace

Producer::Producer(const Properties& properties, const Route& route)
    : topic_{route.to},
      client_{shared::make_client(
          RD_KAFKA_PRODUCER, producer_properties(properties), [this](rd_kafka_conf_t* conf) {
            rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
            rd_kafka_conf_interceptor_add_on_new(conf, "reference", watch_requests, &end_txn_requests_);
          })} {}

bool Producer::try_send(const rd_kafka_message_t& record) {
  return shared::produce(*client_, topic_, record, /*with_key_and_headers=*/true, this);
}

void Producer::send(const rd_kafka_message_t& record) {
  if (!try_send(record)) throw std::runtime_error{"the producer did not take a record for " + topic_};
}

void Producer::await_acknowledgements() {
  rd_kafka_flush(client(), /*timeout_ms=*/-1);
  if (failure_ != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw std::runtime_error{"a send to " + topic_ + " failed: " + rd_kafka_err2str(failure_)};
}

void Producer::on_delivery(rd_kafka_t* /*client*/, const rd_kafka_message_t* report, void* /*opaque*/) {
  if (report->err != RD_KAFKA_RESP_ERR_NO_ERROR)
    static_cast<Producer*>(report->_private)->failure_ = report->err;
}

}  // namespace tarry::reference
