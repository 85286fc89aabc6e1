#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "sim/cluster/cluster_options.hpp"

namespace tarry::sim {

class InvalidConfig : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Every topic setting that Kafka knows, with its default.
const TopicSettings& default_topic_settings();

/// A topic's settings. The members after `overrides` are those that change what the simulated log does. Times
/// are in milliseconds, as Kafka has them.
struct TopicConfig {
  /// Throws InvalidConfig.
  explicit TopicConfig(TopicSettings settings);

  TopicSettings overrides;
  bool deletes;
  bool compacts;
  bool uses_append_time;
  std::int64_t max_message_bytes;
  std::int64_t retention_ms;  ///< Negative for no limit, here and in the next.
  std::int64_t retention_bytes;
  std::int64_t segment_ms;
  std::int64_t segment_bytes;
  std::int64_t min_compaction_lag_ms;
  std::int64_t delete_retention_ms;
  double min_cleanable_dirty_ratio;
};

}  // namespace tarry::sim
