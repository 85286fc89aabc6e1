#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/core/dispatch/send.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::sinks {

/// Sends a route's records to one kind of target, and reports the result of each send.
///
/// The route's thread makes all the calls, and no call may block. So a sink does its I/O on other threads. It
/// is constructed with a WakeFn, which it calls when `poll` has something to return. A failed send is
/// reported as a result and not as an exception, and the route decides whether to retry.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  /// Starts a send. A later `poll` returns exactly one result for it.
  virtual void send(core::Send&& send, SteadyTime now) = 0;
  /// Returns the results that have arrived since the last call.
  virtual std::vector<core::SendResult> poll(SteadyTime now) = 0;
  /// The caller has nothing more to send for now, so the sink should not wait for a fuller batch.
  virtual void flush(SteadyTime /*now*/) {}
  /// Gives back the sends that can still be stopped, as results of a later `poll`. See core::CancelSends.
  virtual void cancel_sends() {}

  /// Like `cancel_sends`, and a Kafka sink also forgets what it knows of its topics.
  virtual void replace_producers() {}

  /// How soon `poll` must be called even if the sink does not call its WakeFn, for example for a timeout.
  [[nodiscard]] virtual std::optional<Duration> time_to_poll(SteadyTime /*now*/) const {
    return std::nullopt;
  }
  /// Returns true, once, if new sends could now overtake those in flight. Call it before each send.
  virtual bool take_ordering_reset() { return false; }
  /// The partition count of a Kafka target. It is 0 for any other target, and while the count is unknown.
  [[nodiscard]] virtual std::int32_t partitions() const { return 0; }
};

}  // namespace tarry::sinks
