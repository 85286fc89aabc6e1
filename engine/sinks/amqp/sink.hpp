#pragma once

#include <map>
#include <set>

#include "engine/sinks/amqp/io_thread.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::sinks::amqp {

/// Publishes each record to RabbitMQ, and has a result within the route's `timeout` whatever the broker does.
/// A message can be nacked while a later one is enqueued, so the caller keeps one of each key in flight.
///
/// A message may still be enqueued after its time ran out. A retry then takes over its confirm, and does not
/// publish it again.
class Sink final : public sinks::Sink {
 public:
  /// Throws ConfigError.
  Sink(const Route& route, WakeFn wake);

  void send(core::Send send, SteadyTime now) override;
  std::vector<core::SendResult> poll(SteadyTime now) override;
  void cancel_sends() override;
  [[nodiscard]] std::optional<Duration> time_to_poll(SteadyTime now) const override;

 private:
  void time_out(SteadyTime now, std::vector<core::SendResult>& results);

  Duration timeout_;
  std::size_t most_remembered_;
  MessageBuilder message_builder_;
  ResultQueue result_queue_;
  IoThread io_thread_;
  std::map<SendId, SteadyTime> deadlines_;  ///< Of the sends that are owed a result.
  SteadyTime first_deadline_{};             ///< Or a time before it.
  std::set<SendId> overdue_;                ///< Reported as failed, and still with the broker.
  std::set<SendId> confirmed_late_;
};

}  // namespace tarry::sinks::amqp
