#pragma once

#include <map>
#include <set>

#include "engine/sinks/amqp/courier.hpp"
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
  Sink(const Route& route, Doorbell doorbell);

  void send(core::Send send, core::SteadyTime now) override;
  std::vector<core::Result> poll(core::SteadyTime now) override;
  void recall() override;
  [[nodiscard]] std::optional<Duration> time_to_poll(core::SteadyTime now) const override;

 private:
  void time_out(core::SteadyTime now, std::vector<core::Result>& results);

  Duration timeout_;
  std::size_t most_remembered_;
  Composer composer_;
  Outbox outbox_;
  Courier courier_;
  std::map<core::Ticket, core::SteadyTime> deadlines_;  ///< Of the sends that are owed a result.
  core::SteadyTime first_deadline_{};                   ///< Or a time before it.
  std::set<core::Ticket> overdue_;                      ///< Reported as failed, and still with the broker.
  std::set<core::Ticket> confirmed_late_;
};

}  // namespace tarry::sinks::amqp
