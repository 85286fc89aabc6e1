#include "sim/subjects/reference/producer.hpp"

#include <stdexcept>
#include <string_view>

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

}  // namespace

Producer::Producer(const Properties& properties, const Route& route)
    : topic_{route.to},
      client_{shared::make_client(RD_KAFKA_PRODUCER, producer_properties(properties),
                                  [this](rd_kafka_conf_t* conf) {
                                    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
                                    watch_brokers(conf);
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

void Producer::watch_brokers(rd_kafka_conf_t* conf) {
  static constexpr auto on_change = [](rd_kafka_t*, std::int32_t broker, const char*, const char*, int,
                                       const char* state, void* self) {
    static_cast<Producer*>(self)->on_broker_state(broker, std::string_view{state} == "UP");
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  const auto on_new = [](rd_kafka_t* client, const rd_kafka_conf_t*, void* self, char*, std::size_t) {
    return rd_kafka_interceptor_add_on_broker_state_change(client, "reference", on_change, self);
  };
  rd_kafka_conf_interceptor_add_on_new(conf, "reference", on_new, this);
}

void Producer::on_broker_state(std::int32_t broker, bool is_up) {
  if (broker < 0) return;  // A bootstrap address.
  const std::lock_guard lock{brokers_mutex_};
  if (is_up) connected_brokers_.insert(broker);
  if (!is_up && connected_brokers_.contains(broker)) has_lost_a_broker_ = true;
}

}  // namespace tarry::reference
