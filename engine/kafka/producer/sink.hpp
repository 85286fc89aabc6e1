#pragma once

#include <array>
#include <functional>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "engine/kafka/producer/answer_counter.hpp"
#include "engine/kafka/producer/producer_client.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::kafka {

/// The sink that writes records to Kafka at least once. TransactionalSink is the exactly-once counterpart.
///
/// Records go in batches through an idempotent producer, which retries for as long as an error is retriable.
/// That keeps order and causes no repeats. The producer is retired when a batch fails for good or stalls,
/// when the topic grows, or when sends are cancelled. A retired producer gives back every send that the
/// broker has not accepted, and a new producer takes its place.
///
/// Isolated sends go through a second producer, which makes one attempt at each. One that is too large
/// goes through a third, which compresses it.
class Sink final : public sinks::Sink {
 public:
  /// Throws ConfigError.
  Sink(Destination destination, Properties properties, WakeFn wake);

  void send(core::Send&& send, SteadyTime now) override;
  std::vector<core::SendResult> poll(SteadyTime now) override;
  void flush(SteadyTime now) override;
  void cancel_sends() override;
  void replace_producers() override;
  [[nodiscard]] std::optional<Duration> time_to_poll(SteadyTime now) const override;
  bool take_ordering_reset() override { return std::exchange(ordering_reset_, false); }
  [[nodiscard]] std::int32_t partitions() const override { return partitions_; }

 private:
  /// The current producer of one kind, and the records that wait while it is being replaced.
  struct ProducerSlot {
    bool isolated;
    bool compresses = false;
    std::unique_ptr<ProducerClient> producer{};
    std::vector<ProducerRecord> waiting{};
    /// The least time between opening two producers. It doubles until one works, because every new producer
    /// may fail at once, for example for lack of a permission.
    Duration reopen_backoff{};
    SteadyTime opened_at{};
    std::optional<SteadyTime> request_metadata_at{};  ///< See ProducerClient::request_metadata.
  };

  enum class RetireCause : std::uint8_t { growth, stall, other };

  /// A replaced producer, which is kept until all its sends have their reports.
  struct RetiredProducer {
    std::unique_ptr<ProducerClient> producer;
    RetireCause cause;
    /// The purge is repeated, because librdkafka does not announce that a refused request is back in its
    /// queue.
    Duration purge_interval{};
    SteadyTime next_purge_at{};
  };

  std::array<ProducerSlot*, 3> slots() { return {&batching_, &isolated_, &compressing_}; }
  void open(ProducerSlot& slot, SteadyTime now);
  void submit(ProducerRecord&& producer_record);
  void poll_slot(ProducerSlot& slot, SteadyTime now);
  void retire_producers_behind_a_growth();
  void handle_report(DeliveryReport&& report, bool stalled, SteadyTime now);
  void retire(ProducerSlot& slot, RetireCause cause, const std::string& reason);
  [[nodiscard]] bool drains(const RetiredProducer& retired) const;
  [[nodiscard]] std::optional<SteadyTime> stall_deadline(SteadyTime now) const;

  Destination destination_;
  Properties properties_;
  WakeFn wake_;
  std::optional<Duration> stall_timeout_;
  Deferrals deferrals_;
  AnswerCounter answers_;  ///< Counts only if the destination avoids repeats.
  /// The extra time that a new producer gets before it counts as stalled. Without it, a slow link could make
  /// each producer stall before its first batch, and be replaced by one that does the same.
  Duration start_up_time_{};
  ProducerSlot batching_{.isolated = false};
  ProducerSlot isolated_{.isolated = true};
  ProducerSlot compressing_{.isolated = true, .compresses = true};
  std::list<RetiredProducer> retired_;
  std::vector<core::SendResult> results_;
  std::int32_t partitions_ = 0;
  bool ordering_reset_ = false;
};

}  // namespace tarry::kafka
