#pragma once

#include <optional>

#include "engine/base/types.hpp"

namespace tarry::core {

/// A short stop in polling the consumer, for when a memory budget is used up but is about to have room again.
///
/// Pausing a partition costs more. A pause discards the records that librdkafka has prefetched, and the fetch
/// after a resume may have to wait behind the long poll of an idle partition.
class PollBackoff {
 public:
  static constexpr Duration max_length = std::chrono::milliseconds{250};

  /// Does nothing if a backoff has started and has not been ended, even if its time is up.
  void start(SteadyTime now) { until_ = until_.value_or(now + max_length); }
  void end() { until_.reset(); }

  [[nodiscard]] bool allows_polling(SteadyTime now) const { return !until_ || now >= *until_; }
  /// Whether a backoff has lasted for `max_length` without being ended.
  [[nodiscard]] bool has_timed_out(SteadyTime now) const { return until_ && now >= *until_; }
  /// Empty if polling is allowed.
  [[nodiscard]] std::optional<Duration> time_left(SteadyTime now) const {
    return until_ && now < *until_ ? std::optional{*until_ - now} : std::nullopt;
  }

 private:
  std::optional<SteadyTime> until_;
};

}  // namespace tarry::core
