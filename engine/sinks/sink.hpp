#pragma once

#include <optional>
#include <vector>

#include "engine/core/send.hpp"
#include "engine/os/alarm.hpp"

namespace tarry::sinks {

/// Where a route's records go. For one thread, which no call ever blocks.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  /// Its result comes through `poll`, after a ring of the doorbell.
  virtual void send(core::Send send, core::SteadyTime now) = 0;
  /// The results that have come since the last call.
  virtual std::vector<core::Result> poll(core::SteadyTime now) = 0;
  /// See core::Recall.
  virtual void recall() {}

  /// When `poll` next has work that the doorbell will not announce.
  [[nodiscard]] virtual std::optional<Duration> time_to_poll(core::SteadyTime /*now*/) const {
    return std::nullopt;
  }
  /// True, once, if later sends may overtake those that are in flight. Ask before each send.
  virtual bool take_barrier() { return false; }
  /// How many partitions the target is known to have, or 0.
  [[nodiscard]] virtual std::int32_t partitions() const { return 0; }
};

}  // namespace tarry::sinks
