#pragma once

#include <librdkafka/rdkafka.h>

#include "engine/kafka/consumer/rebalance_detector.hpp"

namespace tarry::kafka {

/// Releases an eager consumer's lost assignment just before the consumer is destroyed.
///
/// A consumer that nobody polls any more can lose its assignment, join again because its topic has grown, and
/// be assigned partitions. Destroying it would then wait for ever for the answer to that assignment.
class LostAssignmentGuard {
 public:
  /// The detector must outlive the guard.
  explicit LostAssignmentGuard(const RebalanceDetector& detector) : detector_{&detector} {}
  LostAssignmentGuard(const LostAssignmentGuard&) = delete;
  LostAssignmentGuard& operator=(const LostAssignmentGuard&) = delete;
  ~LostAssignmentGuard() {
    // Before the join, a release would cause one.
    if (consumer_ != nullptr && detector_->has_rejoined() && rd_kafka_assignment_lost(consumer_) != 0)
      rd_kafka_assign(consumer_, nullptr);
  }

  /// The consumer must outlive the guard, and must not be closing.
  void watch(rd_kafka_t& consumer) { consumer_ = &consumer; }

 private:
  const RebalanceDetector* detector_;
  rd_kafka_t* consumer_ = nullptr;
};

}  // namespace tarry::kafka
