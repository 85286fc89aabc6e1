#include "engine/kafka/join_watch.hpp"

namespace tarry::kafka {
namespace {

constexpr std::int16_t join_group_api = 11;
constexpr const char* interceptor_name = "tarry-join-watch";
// librdkafka leaves up to a second between joins, and under KIP-848 none ever comes.
constexpr std::chrono::seconds longest_wait_for_join{2};

rd_kafka_resp_err_t count_join(rd_kafka_t* /*client*/, int /*socket*/, const char* /*broker*/,
                               std::int32_t /*broker_id*/, std::int16_t api, std::int16_t /*version*/,
                               std::int32_t /*correlation*/, std::size_t /*size*/, void* joins) {
  if (api == join_group_api) ++*static_cast<std::atomic<std::uint64_t>*>(joins);
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace

void JoinWatch::attach(rd_kafka_conf_t& conf) {
  rd_kafka_conf_interceptor_add_on_new(
      &conf, interceptor_name,
      [](rd_kafka_t* client, const rd_kafka_conf_t*, void* joins, char*, std::size_t) {
        return rd_kafka_interceptor_add_on_request_sent(client, interceptor_name, count_join, joins);
      },
      joins_.get());
}

void JoinWatch::expect_join(core::SteadyTime now) {
  expected_join_ = *joins_ + 1;
  expected_until_ = now + longest_wait_for_join;
}

bool JoinWatch::joining(core::SteadyTime now) const {
  const std::uint64_t joins = *joins_;
  return joins != settled_joins_ || (joins < expected_join_ && now < expected_until_);
}

}  // namespace tarry::kafka
