#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/client.hpp"

namespace tarry::kafka {

/// Carries out a route's surveys, on a thread of its own, because librdkafka's calls for them block.
///
/// A routine count goes through the route's consumer. Its connections are busy with long polls and joins, so
/// anything more goes through a second client, which exists only for as long as it is needed.
class SourceStateFetcher {
 public:
  /// The consumer and the doorbell must outlive it.
  SourceStateFetcher(Route route, Properties properties, rd_kafka_t& consumer, const WakeFn& wake);
  SourceStateFetcher(const SourceStateFetcher&) = delete;
  SourceStateFetcher& operator=(const SourceStateFetcher&) = delete;
  /// Waits for the request that is under way.
  ~SourceStateFetcher();

  /// One at a time.
  void start(core::DescribeSource survey);
  std::optional<core::SourceState> poll();
  /// True, once, after a survey has shown the consumer new partitions, for which it will join its group
  /// again.
  bool take_news() { return news_.exchange(false); }

 private:
  void work();
  core::SourceState carry_out(core::DescribeSource survey);
  rd_kafka_t& own_client();

  Route route_;
  Properties properties_;
  rd_kafka_t* consumer_;
  const WakeFn* wake_;
  Client own_client_;
  std::int32_t last_count_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<core::DescribeSource> request_;
  std::optional<core::SourceState> answer_;
  std::atomic<bool> answered_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<bool> news_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
