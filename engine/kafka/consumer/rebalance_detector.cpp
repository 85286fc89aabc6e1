#include "engine/kafka/consumer/rebalance_detector.hpp"

#include <utility>

#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

constexpr std::int16_t metadata_api = 3;
constexpr std::int16_t join_group_api = 11;
constexpr std::int16_t heartbeat_api = 12;
constexpr std::int16_t sync_group_api = 14;
constexpr std::int16_t consumer_group_heartbeat_api = 68;
constexpr std::chrono::milliseconds join_start_delay{5};
constexpr const char* rebalance_interceptor = "tarry-rebalance-detector";
// librdkafka waits up to a second between two joins.
constexpr std::chrono::seconds max_wait_for_join{2};
constexpr std::chrono::minutes longest_request_delay{5};

rd_kafka_resp_err_t on_request(rd_kafka_t* /*client*/, int /*socket*/, const char* /*broker*/,
                               std::int32_t /*broker_id*/, std::int16_t api, std::int16_t /*version*/,
                               std::int32_t /*correlation*/, std::size_t /*size*/, void* counters) {
  if (api == join_group_api) ++static_cast<RebalanceDetector::JoinCounters*>(counters)->joins;
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t on_response(rd_kafka_t* /*client*/, int /*socket*/, const char* /*broker*/,
                                std::int32_t /*broker_id*/, std::int16_t api, std::int16_t /*version*/,
                                std::int32_t /*correlation*/, std::size_t /*size*/,
                                std::int64_t /*round_trip*/, rd_kafka_resp_err_t error, void* counters) {
  RebalanceDetector::JoinCounters& shared = *static_cast<RebalanceDetector::JoinCounters*>(counters);
  if (api == heartbeat_api || api == metadata_api) shared.last_trigger_at = os::read_clocks().steady;
  if (api == join_group_api && error != RD_KAFKA_RESP_ERR_NO_ERROR)
    shared.join_may_arrive_until = os::read_clocks().steady + longest_request_delay;
  if (api == sync_group_api) shared.synced_joins = shared.joins.load();
  if (api == consumer_group_heartbeat_api) {
    if (error == RD_KAFKA_RESP_ERR__TIMED_OUT) shared.heartbeat_timed_out = true;
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR && shared.heartbeat_timed_out)
      shared.missed_heartbeat_answer = true;
  }
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace

void RebalanceDetector::attach(rd_kafka_conf_t& conf) {
  rd_kafka_conf_interceptor_add_on_new(
      &conf, rebalance_interceptor,
      [](rd_kafka_t* client, const rd_kafka_conf_t*, void* counters, char*, std::size_t) {
        rd_kafka_interceptor_add_on_response_received(client, rebalance_interceptor, on_response, counters);
        return rd_kafka_interceptor_add_on_request_sent(client, rebalance_interceptor, on_request, counters);
      },
      counters_.get());
}

void RebalanceDetector::on_rebalance_event(RebalanceEvent event) {
  completed_joins_ = counters_->synced_joins;
  const std::optional<std::uint64_t> joins = std::exchange(joins_at_revoke_, std::nullopt);
  if (event == RebalanceEvent::cooperative_revoke) joins_at_revoke_ = completed_joins_;
  if (event == RebalanceEvent::assign && joins && *joins != completed_joins_) ignores_rebalances_ = true;
}

void RebalanceDetector::expect_join(SteadyTime now) {
  if (join_count() == 0) return;  // Under the group protocol of KIP-848, no JoinGroup ever comes.
  expected_join_ = join_count() + 1;
  expected_until_ = now + max_wait_for_join;
}

bool RebalanceDetector::is_rebalancing(SteadyTime now) const {
  return has_rejoined() || (join_count() < expected_join_ && now < expected_until_);
}

bool RebalanceDetector::may_start_joining(SteadyTime now) const {
  return now < counters_->last_trigger_at.load() + join_start_delay;
}

}  // namespace tarry::kafka
