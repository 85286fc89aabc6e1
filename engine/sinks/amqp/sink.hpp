#pragma once

#include <map>
#include <set>

#include "engine/sinks/amqp/io_thread.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::sinks::amqp {

/// The sink for a RabbitMQ target. A record is delivered when the broker confirms its message.
///
/// The broker can nack one message and still accept a later one. So the caller must have only one record of
/// each ordered queue in flight.
///
/// A send times out after the route's `timeout`, whatever the broker does. Only a message that is published
/// in the last quarter of that time gets longer: a quarter from then on.
///
/// The broker may still accept a message that has timed out. To avoid a repeat, a retry of that send waits
/// for the confirm of the first message. It publishes the record again only if that message fails, and then
/// gets the whole timeout for its own.
class Sink final : public sinks::Sink {
 public:
  /// Connects in the background. Throws ConfigError if MessageBuilder refuses the route.
  Sink(const Route& route, WakeFn wake);

  void send(core::Send&& send, SteadyTime now) override;
  std::vector<core::SendResult> poll(SteadyTime now) override;
  void cancel_sends() override;
  [[nodiscard]] std::optional<Duration> time_to_poll(SteadyTime now) const override;

 private:
  void publish(core::Send send);
  void fail_timed_out(SteadyTime now, std::vector<core::SendResult>& results);

  Duration timeout_;
  std::size_t max_confirmed_late_;
  MessageBuilder message_builder_;
  ResultQueue result_queue_;
  IoThread io_thread_;
  std::map<SendId, SteadyTime> deadlines_;  ///< For each send that has no result yet.
  SteadyTime next_timeout_check_{};         ///< No later than the earliest deadline.
  std::set<SendId> timed_out_;              ///< Reported as failed, but the broker may yet confirm them.
  std::map<SendId, core::Send> awaiting_earlier_;  ///< Retries that wait for the result of such a message.
  std::set<SendId> confirmed_late_;                ///< Confirmed after they timed out, and not yet retried.
};

}  // namespace tarry::sinks::amqp
