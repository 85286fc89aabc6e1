#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <thread>

#include "engine/base/types.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::kafka {

/// Lets a producer linger only while it is busy.
///
/// With no linger, librdkafka makes a request for every few records, and spins while a partition has five in
/// flight. With one, a quiet route's records would all be late by that much. A flush cuts it short, but
/// blocks, so it has a thread of its own.
class IdleFlusher {
 public:
  /// The `linger.ms` that it goes with. A producer with any other is left alone.
  static constexpr const char* linger_ms = "3.5";

  /// The producer must outlive it.
  explicit IdleFlusher(rd_kafka_t& producer) : producer_{&producer}, thread_{&IdleFlusher::work, this} {}
  IdleFlusher(const IdleFlusher&) = delete;
  IdleFlusher& operator=(const IdleFlusher&) = delete;
  ~IdleFlusher();

  /// So many records have just been produced.
  void produced(std::size_t records, SteadyTime now);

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
