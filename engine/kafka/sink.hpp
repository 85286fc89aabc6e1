#pragma once

#include <functional>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "engine/kafka/channel.hpp"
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
  Sink(Destination destination, Properties properties, Doorbell doorbell);

  void send(core::Send send, core::SteadyTime now) override;
  std::vector<core::Result> poll(core::SteadyTime now) override;
  void recall() override;
  [[nodiscard]] std::optional<Duration> time_to_poll(core::SteadyTime now) const override;
  bool take_barrier() override { return std::exchange(barrier_, false); }
  [[nodiscard]] std::int32_t partitions() const override { return partitions_; }

 private:
  /// A channel, and what waits while it has none.
  struct Slot {
    bool alone;
    std::unique_ptr<Channel> channel{};
    std::vector<Parcel> waiting{};
    /// A producer can fail as soon as it connects, for want of a permission, and so can every next one.
    Duration reopen_gap{};
    core::SteadyTime opened_at{};
    std::optional<core::SteadyTime> hasten_at{};
  };

  struct Retired {
    std::unique_ptr<Channel> channel;
    bool stalled;
    Duration gap{};  ///< librdkafka does not announce that a refused request is back in its queue.
    core::SteadyTime withdraw_at{};
  };

  void open(Slot& slot, core::SteadyTime now);
  void submit(Parcel parcel);
  void serve(Slot& slot, core::SteadyTime now);

  void conclude(Report report, bool stalled);
  void retire(Slot& slot, const std::string& reason, bool stalled = false);
  [[nodiscard]] std::optional<core::SteadyTime> stall_time() const;

  Destination destination_;
  Properties properties_;
  Doorbell doorbell_;
  std::optional<Duration> patience_;
  Slot batches_{.alone = false};
  Slot singles_{.alone = true};
  std::list<Retired> retired_;
  std::vector<core::Result> results_;
  std::int32_t partitions_ = 0;
  bool barrier_ = false;
};

}  // namespace tarry::kafka
