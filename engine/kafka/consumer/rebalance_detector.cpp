#include "engine/kafka/consumer/rebalance_detector.hpp"

#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

constexpr std::int16_t metadata_api = 3;
constexpr std::int16_t join_group_api = 11;
constexpr std::int16_t heartbeat_api = 12;
constexpr std::int16_t sync_group_api = 14;
constexpr std::chrono::milliseconds time_to_react{5};
constexpr const char* interceptor_name = "tarry-join-watch";
// librdkafka leaves up to a second between joins, and under KIP-848 none ever comes.
constexpr std::chrono::seconds longest_wait_for_join{2};

rd_kafka_resp_err_t count_join(rd_kafka_t* /*client*/, int /*socket*/, const char* /*broker*/,
                               std::int32_t /*broker_id*/, std::int16_t api, std::int16_t /*version*/,
                               std::int32_t /*correlation*/, std::size_t /*size*/, void* signs) {
  if (api == join_group_api) ++static_cast<RebalanceDetector::JoinCounters*>(signs)->joins;
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t note_answer(rd_kafka_t* /*client*/, int /*socket*/, const char* /*broker*/,
                                std::int32_t /*broker_id*/, std::int16_t api, std::int16_t /*version*/,
                                std::int32_t /*correlation*/, std::size_t /*size*/,
                                std::int64_t /*round_trip*/, rd_kafka_resp_err_t /*error*/, void* signs) {
  RebalanceDetector::JoinCounters& seen = *static_cast<RebalanceDetector::JoinCounters*>(signs);
  if (api == heartbeat_api || api == metadata_api) seen.last_news = os::read_clocks().steady;
  if (api == sync_group_api) seen.synced_joins = seen.joins.load();
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace

void RebalanceDetector::attach(rd_kafka_conf_t& conf) {
  rd_kafka_conf_interceptor_add_on_new(
      &conf, interceptor_name,
      [](rd_kafka_t* client, const rd_kafka_conf_t*, void* signs, char*, std::size_t) {
        rd_kafka_interceptor_add_on_response_received(client, interceptor_name, note_answer, signs);
        return rd_kafka_interceptor_add_on_request_sent(client, interceptor_name, count_join, signs);
      },
      signs_.get());
}

void RebalanceDetector::expect_join(SteadyTime now) {
  expected_join_ = joins() + 1;
  expected_until_ = now + longest_wait_for_join;
}

bool RebalanceDetector::joining(SteadyTime now) const {
  return has_joined() || (joins() < expected_join_ && now < expected_until_);
}

bool RebalanceDetector::may_join(SteadyTime now) const {
  return now < signs_->last_news.load() + time_to_react;
}

}  // namespace tarry::kafka
