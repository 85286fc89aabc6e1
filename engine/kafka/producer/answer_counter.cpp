#include "engine/kafka/producer/answer_counter.hpp"

#include "engine/os/clocks.hpp"

namespace tarry::kafka {
namespace {

constexpr std::int16_t produce_api = 0;
constexpr std::int16_t end_transaction_api = 26;
constexpr const char* answer_interceptor = "tarry-answer-counter";

}  // namespace

void AnswerCounter::attach(rd_kafka_conf_t& conf) {
  // `error` says only whether an answer came, and not what the broker answered.
  static constexpr auto on_response = [](rd_kafka_t*, int, const char*, std::int32_t, std::int16_t api,
                                         std::int16_t, std::int32_t, std::size_t, std::int64_t,
                                         rd_kafka_resp_err_t error, void* counter) {
    AnswerCounter& self = *static_cast<AnswerCounter*>(counter);
    if (api == produce_api) self.on_produce_request_ended(error == RD_KAFKA_RESP_ERR_NO_ERROR);
    if (api == end_transaction_api && error != RD_KAFKA_RESP_ERR_NO_ERROR) ++self.unanswered_commits_;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  rd_kafka_conf_interceptor_add_on_new(
      &conf, answer_interceptor,
      [](rd_kafka_t* client, const rd_kafka_conf_t*, void* counter, char*, std::size_t) {
        return rd_kafka_interceptor_add_on_response_received(client, answer_interceptor, on_response,
                                                             counter);
      },
      this);
}

void AnswerCounter::on_produce_request_ended(bool is_answered) {
  ++ended_produce_requests_;
  if (!is_answered) {
    answered_since_ = SteadyTime::max();
  } else if (answered_since_.load() == SteadyTime::max()) {
    answered_since_ = os::read_clocks().steady;
  }
}

}  // namespace tarry::kafka
