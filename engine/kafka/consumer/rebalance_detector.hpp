#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <tuple>

#include "engine/base/types.hpp"

namespace tarry::kafka {

/// Tells when a classic consumer is between two generations of its group.
///
/// A cooperative consumer keeps its partitions while it rejoins, and librdkafka does not say that it is
/// rejoining. A commit made then queues behind the JoinGroup and arrives with the old generation. It is
/// refused, and before 2.10 librdkafka takes that to mean that the whole assignment is lost.
class RebalanceDetector {
 public:
  /// Watches the client that will be made from `conf`, which this must outlive.
  void attach(rd_kafka_conf_t& conf);

  /// A rebalance event came, so the last join that was carried through is over. Another may have begun since.
  void settled() { settled_joins_ = signs_->synced_joins; }
  /// Call when the client is about to join again, as it does after giving up partitions.
  void expect_join(SteadyTime now);

  /// Since the last rebalance event.
  [[nodiscard]] bool has_joined() const { return joins() != settled_joins_; }
  [[nodiscard]] bool joining(SteadyTime now) const;
  /// A heartbeat or metadata has just come. If that starts a join, it will show in a moment.
  [[nodiscard]] bool may_join(SteadyTime now) const;
  /// How many JoinGroup requests have been sent.
  [[nodiscard]] std::uint64_t joins() const { return signs_->joins; }

  /// For a client that is never destroyed: leaves it what it writes to. Nothing may be called afterwards.
  void abandon() { std::ignore = signs_.release(); }

  /// Written by librdkafka's threads.
  struct JoinCounters {
    std::atomic<std::uint64_t> joins = 0;
    std::atomic<std::uint64_t> synced_joins = 0;
    std::atomic<SteadyTime> last_news{};
  };

 private:
  std::unique_ptr<JoinCounters> signs_ = std::make_unique<JoinCounters>();
  std::uint64_t settled_joins_ = 0;
  std::uint64_t expected_join_ = 0;
  SteadyTime expected_until_{};
};

}  // namespace tarry::kafka
