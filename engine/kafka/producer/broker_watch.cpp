#include "engine/kafka/producer/broker_watch.hpp"

#include <algorithm>

#include "engine/kafka/client.hpp"
#include "engine/kafka/producer/producer_client.hpp"

namespace tarry::kafka {
namespace {

constexpr const char* broker_interceptor = "tarry-broker-watch";
constexpr Duration connect_interval = std::chrono::milliseconds{250};

}  // namespace

void BrokerWatch::attach(rd_kafka_conf_t& conf) {
  static constexpr auto on_change = [](rd_kafka_t*, std::int32_t broker, const char*, const char*, int,
                                       const char* state, void* watch) {
    static_cast<BrokerWatch*>(watch)->on_state_change(broker, state);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  rd_kafka_conf_interceptor_add_on_new(
      &conf, broker_interceptor,
      [](rd_kafka_t* client, const rd_kafka_conf_t*, void* watch, char*, std::size_t) {
        return rd_kafka_interceptor_add_on_broker_state_change(client, broker_interceptor, on_change, watch);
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
  if (!is_up) wake_event_.signal();
}

rd_kafka_resp_err_t BrokerWatch::call_coordinator(ProducerClient& producer,
                                                  const std::function<rd_kafka_resp_err_t()>& call) {
  const auto set_calling = [this](ProducerClient* client) {
    const std::lock_guard lock{call_mutex_};
    calling_ = client;
  };
  set_calling(&producer);
  const rd_kafka_resp_err_t error = has_lost_a_broker() ? RD_KAFKA_RESP_ERR__TRANSPORT : call();
  set_calling(nullptr);
  return error;
}

void BrokerWatch::work() {
  for (wake_event_.sleep(); !closing_; wake_event_.sleep()) {
    for (int waits = 0; !closing_; ++waits) {
      std::unique_lock lock{call_mutex_};
      if (calling_ == nullptr || !has_lost_a_broker()) break;
      // librdkafka keeps its bootstrap connections until the next metadata, and opens no others meanwhile.
      if (waits % 2 == 1) {
        reconnect_to_bootstrap_brokers(*calling_->client());
      } else if (waits > 0) {
        calling_->request_metadata();
      }
      lock.unlock();
      std::this_thread::sleep_for(connect_interval);
    }
  }
}

BrokerWatch::~BrokerWatch() {
  closing_ = true;
  wake_event_.signal();
  thread_.join();
}

bool BrokerWatch::has_lost_a_broker() const {
  const std::lock_guard lock{mutex_};
  return has_replaced_a_broker_ ||
         std::ranges::any_of(is_up_, [](const auto& broker) { return !broker.second; });
}

}  // namespace tarry::kafka
