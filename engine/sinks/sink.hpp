#pragma once

#include <optional>
#include <vector>

#include "engine/core/dispatch/send.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::sinks {

/// Where a route's records go. For one thread, which no call ever blocks.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  /// Its result comes through `poll`, after a ring of the doorbell.
  virtual void send(core::Send send, SteadyTime now) = 0;
  /// The results that have come since the last call.
  virtual std::vector<core::SendResult> poll(SteadyTime now) = 0;
  /// See core::CancelSends.
  virtual void cancel_sends() {}

  /// When `poll` next has work that the doorbell will not announce.
  [[nodiscard]] virtual std::optional<Duration> time_to_poll(SteadyTime /*now*/) const {
    return std::nullopt;
  }
  /// True, once, if later sends may overtake those that are in flight. Ask before each send.
  virtual bool take_ordering_reset() { return false; }
  /// How many partitions the target is known to have, or 0.
  [[nodiscard]] virtual std::int32_t partitions() const { return 0; }
};

}  // namespace tarry::sinks
