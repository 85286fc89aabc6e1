#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <cstdint>

#include "engine/base/types.hpp"

namespace tarry::kafka {

/// Counts how a producer's requests end. librdkafka retries them without telling the caller, so
/// nothing else shows that they keep failing.
class AnswerCounter {
 public:
  /// The counter must outlive the producer that is made from `conf`.
  void attach(rd_kafka_conf_t& conf);

  /// The Produce requests that were answered in any way, or whose connection broke.
  [[nodiscard]] std::uint64_t ended_produce_requests() const { return ended_produce_requests_; }
  /// Since when every Produce request has got an answer. The end of time if the last one got none.
  [[nodiscard]] SteadyTime answered_since() const { return answered_since_; }
  /// The EndTxn requests that timed out, or whose connection broke.
  [[nodiscard]] std::uint64_t unanswered_commits() const { return unanswered_commits_; }

 private:
  void on_produce_request_ended(bool is_answered);

  std::atomic<SteadyTime> answered_since_{};
  std::atomic<std::uint64_t> ended_produce_requests_ = 0;
  std::atomic<std::uint64_t> unanswered_commits_ = 0;
};

}  // namespace tarry::kafka
