#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <vector>

#include "engine/core/actions.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/partitioner.hpp"

namespace tarry::kafka {

/// Writes one route's records to its target topic. For one thread.
///
/// An idempotent producer retries for as long as an error is retriable, which keeps order and repeats
/// nothing. Once a send has failed for good, or was recalled, that producer sends no more: every send that
/// the broker has not accepted fails, and a new producer takes over when all results are in.
class Sink {
 public:
  struct Result {
    core::Ticket ticket;
    bool acknowledged;
  };

  /// Throws ConfigError.
  Sink(Route route, Properties properties, Doorbell doorbell);

  /// False if it failed at once; there is then no later result.
  [[nodiscard]] bool send(core::Send send);
  void recall();
  /// The results that have come since the last call. Never waits.
  std::vector<Result> poll(core::SteadyTime now);

  /// How many partitions the target had at the last send, as far as the producer knew, or 0.
  [[nodiscard]] std::int32_t target_partitions() const { return producer_->partitions; }

  /// While true, `poll` has work to do that the doorbell does not announce.
  [[nodiscard]] bool recalling() const { return retired_ && !in_flight_.empty(); }

 private:
  struct InFlight {
    core::Send send;
    std::list<InFlight>::iterator self;
  };

  struct Producer {
    Producer(const Route& route, const Properties& properties, Doorbell& doorbell);
    Producer(const Producer&) = delete;
    Producer& operator=(const Producer&) = delete;
    ~Producer();

    std::atomic<std::int32_t> partitions = 0;  ///< Records may be queued for any below this.
    Partitioner partitioner;
    Client client;
    Topic topic;
    Inbox inbox;
  };

  void take_reports(rd_kafka_event_t& event, std::vector<Result>& results);
  void retire(const char* reason);
  void withdraw_unsent();

  Route route_;
  Properties properties_;
  Doorbell doorbell_;
  std::list<InFlight> in_flight_;  ///< The producer points into these, so it is destroyed first.
  std::unique_ptr<Producer> producer_;
  bool retired_ = false;
  core::SteadyTime replace_at_{};
};

}  // namespace tarry::kafka
