#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/client.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

/// Answers a route's DescribeSource requests, by which the route notices an expansion. It reads the source's
/// partition count and, if that has changed, every partition's end offset and checkpoint. The queries block,
/// so they run on a thread of its own. Only the route's thread may call its methods.
///
/// A routine count uses the route's consumer. That consumer's connections are busy with long polls and joins,
/// so urgent counts and all other queries use a second client, which exists only while it is needed.
class SourceStateFetcher {
 public:
  /// `consumer` and `wake` must outlive the fetcher. `wake` is called when a reply is ready.
  SourceStateFetcher(Route route, Properties properties, rd_kafka_t& consumer, const WakeFn& wake);
  SourceStateFetcher(const SourceStateFetcher&) = delete;
  SourceStateFetcher& operator=(const SourceStateFetcher&) = delete;
  /// Waits for the current query to end.
  ~SourceStateFetcher();

  /// Do not start another request until `poll` has returned the reply to this one.
  void start(core::DescribeSource request);
  /// The reply, if it is ready. A failed query is logged, and its reply has a partition count of zero.
  std::optional<core::SourceState> poll();
  /// Returns true once after a request has made the consumer see new partitions. The consumer will then
  /// rejoin its group.
  bool take_expansion_seen() { return expansion_seen_.exchange(false); }

 private:
  void work();
  core::SourceState fetch(core::DescribeSource request);
  rd_kafka_t& query_client();

  Route route_;
  Properties properties_;
  rd_kafka_t* consumer_;
  const WakeFn* wake_;
  Client query_client_;
  std::int32_t last_count_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<core::DescribeSource> request_;
  std::optional<core::SourceState> reply_;
  std::atomic<bool> has_reply_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<bool> expansion_seen_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
