#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <thread>

#include "engine/core/types.hpp"
#include "engine/os/alarm.hpp"

namespace tarry::kafka {

/// Lets a producer linger only while it is busy.
///
/// With no linger, librdkafka makes a request for every few records, and spins while a partition has five in
/// flight. With one, a quiet route's records would all be late by that much. A flush cuts it short, but
/// blocks, so it has a thread of its own.
class Hurrier {
 public:
  /// The `linger.ms` that it goes with. A producer with any other is left alone.
  static constexpr const char* linger_ms = "3.5";

  /// The producer must outlive it.
  explicit Hurrier(rd_kafka_t& producer) : producer_{&producer}, thread_{&Hurrier::work, this} {}
  Hurrier(const Hurrier&) = delete;
  Hurrier& operator=(const Hurrier&) = delete;
  ~Hurrier();

  /// So many records have just been produced.
  void produced(std::size_t records, core::SteadyTime now);

 private:
  void work();

  rd_kafka_t* producer_;
  core::SteadyTime counted_since_{};
  std::size_t counted_ = 0;
  core::SteadyTime busy_until_{};
  os::Alarm alarm_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace tarry::kafka
