#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <thread>

#include "engine/base/types.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

/// Flushes a producer that has little traffic, so that its records do not wait for `linger.ms`. Above about
/// 4,000 records a second it does nothing, and the producer batches as usual.
///
/// With no linger, librdkafka sends a request for every few records. A broker takes a connection's requests
/// one at a time, so they would queue up. With a linger, every record of a quiet route would be late by that
/// much. A flush ends the linger, but it blocks, so the flusher has its own thread.
class IdleFlusher {
 public:
  /// Tarry's default `linger.ms`. A producer with any other value gets no flusher.
  static constexpr const char* linger_ms = "3.5";

  /// The producer must outlive the flusher.
  explicit IdleFlusher(rd_kafka_t& producer) : producer_{&producer}, thread_{&IdleFlusher::work, this} {}
  IdleFlusher(const IdleFlusher&) = delete;
  IdleFlusher& operator=(const IdleFlusher&) = delete;
  ~IdleFlusher();

  /// Counts records that were given to the producer, and returns whether they are few enough for a flush.
  /// Call it always from the same thread.
  bool is_quiet_with(std::size_t records, SteadyTime now);
  /// It does not wait.
  void flush() { wake_event_.signal(); }

 private:
  void work();

  rd_kafka_t* producer_;
  SteadyTime counted_since_{};
  std::size_t counted_ = 0;
  SteadyTime busy_until_{};
  os::WakeEvent wake_event_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
