#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "engine/base/types.hpp"
#include "engine/kafka/fetch_size.hpp"
#include "engine/kafka/handles.hpp"

namespace tarry::kafka {

/// Adjusts a running consumer's Fetch requests: their size (see FetchSize), and how long they wait.
///
/// A small prefetch needs a short `fetch.wait.max.ms` while it is being refilled, and so do the small buffers
/// of many partitions. An idle consumer waits
/// longer, or each of many routes would poll all the more often for having a smaller share of the memory.
///
/// Only the consumer's own thread may call it.
class FetchTuner {
 public:
  /// The settings in `conf` become the largest size and the short wait. Without `idle_wait`, the wait never
  /// changes. The tuner must outlive the client that is made from `conf`.
  void attach(rd_kafka_conf_t& conf, std::optional<Duration> idle_wait);

  /// Call for each record that is taken from the consumer's queue.
  void on_polled(rd_kafka_t& client, rd_kafka_queue_t& queue, const rd_kafka_message_t& message);
  /// Call whenever that queue is found empty.
  void on_drained(rd_kafka_t& client, std::size_t partitions, bool has_paused_partitions, SteadyTime now);

  /// For a client that is never destroyed. No method may be called afterwards.
  void leak_counters() { std::ignore = responses_.release(); }

 private:
  /// The Fetch responses since the queue was last empty. librdkafka's threads write these.
  struct Responses {
    std::atomic<std::size_t> total_bytes = 0;
    std::atomic<std::size_t> largest_bytes = 0;
  };

  [[nodiscard]] Duration busy_wait(std::size_t partitions) const;
  void apply_size(rd_kafka_t& client);

  std::unique_ptr<Responses> responses_ = std::make_unique<Responses>();
  FetchSize size_{0, 0};
  std::size_t applied_size_ = 0;
  Duration short_wait_{};
  std::optional<Duration> idle_wait_;
  Duration applied_wait_{};
  SteadyTime busy_until_{};
  // Since the queue was last empty.
  std::size_t polled_records_ = 0;
  std::size_t polled_bytes_ = 0;
  std::size_t next_sample_at_ = 0;  ///< In polled bytes.
  std::size_t most_queued_bytes_ = 0;
};

}  // namespace tarry::kafka
