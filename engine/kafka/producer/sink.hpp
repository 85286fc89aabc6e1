#pragma once

#include <functional>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "engine/kafka/producer/producer_client.hpp"
#include "engine/sinks/sink.hpp"

namespace tarry::kafka {

/// Writes records to a topic.
///
/// They go in batches through an idempotent producer, which retries for as long as an error is retriable.
/// That keeps order and repeats nothing. Once a batch has failed for good, or was recalled, that producer
/// sends no more: it returns every send that the broker has not accepted, and a new one takes over.
///
/// A record that must be judged on its own goes through a second producer, which makes one attempt at each.
class Sink final : public sinks::Sink {
 public:
  /// Throws ConfigError.
  Sink(Destination destination, Properties properties, WakeFn wake);

  void send(core::Send send, SteadyTime now) override;
  std::vector<core::SendResult> poll(SteadyTime now) override;
  void cancel_sends() override;
  [[nodiscard]] std::optional<Duration> time_to_poll(SteadyTime now) const override;
  bool take_ordering_reset() override { return std::exchange(barrier_, false); }
  [[nodiscard]] std::int32_t partitions() const override { return partitions_; }

 private:
  /// A channel, and what waits while it has none.
  struct Slot {
    bool isolated;
    std::unique_ptr<ProducerClient> channel{};
    std::vector<ProducerRecord> waiting{};
    /// A producer can fail as soon as it connects, for want of a permission, and so can every next one.
    Duration reopen_gap{};
    SteadyTime opened_at{};
    std::optional<SteadyTime> hasten_at{};
  };

  struct Retired {
    std::unique_ptr<ProducerClient> channel;
    bool stalled;
    Duration gap{};  ///< librdkafka does not announce that a refused request is back in its queue.
    SteadyTime withdraw_at{};
  };

  void open(Slot& slot, SteadyTime now);
  void submit(ProducerRecord producer_record);
  void serve(Slot& slot, SteadyTime now);

  void conclude(DeliveryReport report, bool stalled);
  void retire(Slot& slot, const std::string& reason, bool stalled = false);
  [[nodiscard]] std::optional<SteadyTime> stall_time() const;

  Destination destination_;
  Properties properties_;
  WakeFn wake_;
  std::optional<Duration> patience_;
  Slot batches_{.isolated = false};
  Slot singles_{.isolated = true};
  std::list<Retired> retired_;
  std::vector<core::SendResult> results_;
  std::int32_t partitions_ = 0;
  bool barrier_ = false;
};

}  // namespace tarry::kafka
