#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/core/fence.hpp"
#include "engine/kafka/client.hpp"

namespace tarry::kafka {

/// Carries out a route's surveys, on a thread of its own, because librdkafka's calls for them block.
///
/// A routine count goes through the route's consumer. Its connections are busy with long polls and joins, so
/// anything more goes through a second client, which exists only for as long as it is needed.
class Surveyor {
 public:
  /// The consumer and the doorbell must outlive it.
  Surveyor(Route route, Properties properties, rd_kafka_t& consumer, const Doorbell& doorbell);
  Surveyor(const Surveyor&) = delete;
  Surveyor& operator=(const Surveyor&) = delete;
  /// Waits for the request that is under way.
  ~Surveyor();

  /// One at a time.
  void start(core::Survey survey);
  std::optional<core::Census> poll();
  /// True, once, after a survey has shown the consumer new partitions, for which it will join its group
  /// again.
  bool take_news() { return news_.exchange(false); }

 private:
  void work();
  core::Census carry_out(core::Survey survey);
  rd_kafka_t& own_client();

  Route route_;
  Properties properties_;
  rd_kafka_t* consumer_;
  const Doorbell* doorbell_;
  Client own_client_;
  std::int32_t last_count_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<core::Survey> request_;
  std::optional<core::Census> answer_;
  std::atomic<bool> answered_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<bool> news_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
