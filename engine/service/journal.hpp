#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "engine/core/conductor.hpp"
#include "tarry/stats.hpp"

namespace tarry::service {

/// Logs and counts what becomes of one route's records. One thread writes it.
class Journal {
 public:
  explicit Journal(Route route) : route_{std::move(route)} {}

  void note(const core::Result& result, core::Conclusion conclusion, core::Now now);
  void note(const core::Misplaced& misplaced) const;
  void note(const core::Notice& notice);
  void note_expired(core::PartitionId partition, core::OffsetRange range);
  void note_odd_timestamp(core::PartitionId partition, const core::Record& record);

  [[nodiscard]] bool wants_standing(core::SteadyTime now) const;
  /// `end_of` gives a partition's end as of its last fetch.
  void note_standing(const std::vector<core::Standing>& partitions,
                     const std::function<core::Offset(core::PartitionId)>& end_of, bool ready, core::Now now);

  /// From any thread.
  [[nodiscard]] Stats stats() const;

 private:
  /// A partition that has work due at this offset.
  struct Wait {
    core::Offset first;
    core::SteadyTime since;
    bool reported = false;
  };

  void log_failure(const core::Result& result, core::Fate fate, core::SteadyTime now);
  bool is_stalled(core::PartitionId partition, Wait& wait, core::SteadyTime now) const;

  Route route_;
  core::SteadyTime quiet_until_{};
  std::map<core::PartitionId, Wait> waits_;

  mutable std::mutex mutex_;  ///< The writing thread reads without it.
  Stats stats_;
  std::optional<core::SteadyTime> taken_at_;
};

}  // namespace tarry::service
