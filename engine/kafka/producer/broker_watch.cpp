#include "engine/kafka/producer/broker_watch.hpp"

#include <algorithm>

namespace tarry::kafka {
namespace {

constexpr const char* interceptor_name = "tarry-broker-watch";

}  // namespace

void BrokerWatch::attach(rd_kafka_conf_t& conf) {
  static constexpr auto on_change = [](rd_kafka_t*, std::int32_t broker, const char*, const char*, int,
                                       const char* state, void* watch) {
    static_cast<BrokerWatch*>(watch)->on_state_change(broker, state);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  rd_kafka_conf_interceptor_add_on_new(
      &conf, interceptor_name,
      [](rd_kafka_t* client, const rd_kafka_conf_t*, void* watch, char*, std::size_t) {
        return rd_kafka_interceptor_add_on_broker_state_change(client, interceptor_name, on_change, watch);
      },
      this);
  const std::lock_guard lock{mutex_};
  is_up_.clear();
  has_replaced_a_broker_ = false;
}

void BrokerWatch::on_state_change(std::int32_t broker, std::string_view state) {
  const std::lock_guard lock{mutex_};
  const bool is_up = state == "UP";
  // A broker that has come back gets a new connection object, while the cache still has the old.
  if (state == "INIT" && is_up_.contains(broker)) has_replaced_a_broker_ = true;
  // A bootstrap address has no id.
  if (broker >= 0 && (is_up || is_up_.contains(broker))) is_up_[broker] = is_up;
}

bool BrokerWatch::has_lost_a_broker() const {
  const std::lock_guard lock{mutex_};
  return has_replaced_a_broker_ ||
         std::ranges::any_of(is_up_, [](const auto& broker) { return !broker.second; });
}

}  // namespace tarry::kafka
