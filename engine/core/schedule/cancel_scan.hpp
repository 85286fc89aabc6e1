#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/checkpoint.hpp"
#include "engine/core/schedule/background_requests.hpp"
#include "engine/core/schedule/catch_up_tracker.hpp"

namespace tarry::core {

/// Whether it ends a schedule of its name that lies in this partition, with this stamp.
bool supersedes(const FoundCancel& found_cancel, PartitionId partition, Timestamp stamp);

/// Finds the cancels that the source's growth has sent to another partition than their record.
///
/// From a growth until no pending record can be affected, it is up: every partition is read a second time,
/// and nothing fires until that reading too has caught up. A sighting is kept until our own partitions have
/// been read as far, since its record may be among what is still to come.
class CancelScan {
 public:
  explicit CancelScan(Duration settle) : settle_{settle} {}

  /// For each partition that is assigned.
  void adopt(const std::optional<ScanOffsets>& stored);
  /// Returns false if the sounding cannot be believed.
  bool sounded(const EndOffsetsResult& sounding, SteadyTime begun);
  /// Returns false if it is out of date.
  bool scan_result(const ScanResult& scan_result);
  /// Our own partitions have been read as far as they reached at that time.
  void intake_passed(SteadyTime vouched, SteadyTime now);
  /// Once it has `settled`, and every named record from before then has ended.
  void stand_down();
  /// We own no partition any more.
  void reset();
  /// What the lookout must be told, once.
  std::optional<StartScan> take_order();

  [[nodiscard]] bool is_up() const { return partitions_ > scan_offsets_.since; }
  /// Every record that an earlier count placed has been read, by the lookout and by the intake.
  [[nodiscard]] bool settled() const { return settled_; }
  /// Changes whenever `settled` must be earned again.
  [[nodiscard]] std::uint64_t scan_id() const { return scan_id_; }
  [[nodiscard]] std::int32_t partitions() const { return partitions_; }
  /// Only while it is up.
  [[nodiscard]] std::optional<SteadyTime> vouched() const { return pursuit_.vouched(); }
  [[nodiscard]] const ScanOffsets& scan_offsets() const { return scan_offsets_; }
  [[nodiscard]] bool has_superseded(const ScheduleEntry& entry, PartitionId partition) const;
  [[nodiscard]] std::vector<FoundCancel> kept() const;

 private:
  using Sightings = std::map<std::pair<CancelKey, PartitionId>, FoundCancel>;

  /// Sightings that are kept until the intake has passed the time when the round was closed.
  struct Round {
    Sightings found_cancels;
    std::vector<Offset> positions;
    SteadyTime closed_at;
    bool settled;
  };

  void begin_scan_id();
  void pursue();

  Duration settle_;
  ScanOffsets scan_offsets_;
  std::int32_t partitions_ = 0;
  SteadyTime grown_at_{};
  SteadyTime counted_at_{};
  std::optional<std::vector<Offset>> last_ends_;

  std::uint64_t scan_id_ = 0;
  bool has_order_ = false;
  bool settled_ = false;
  std::vector<Offset> positions_;  ///< The lookout's.
  CatchUpTracker<std::vector<Offset>> pursuit_;
  Sightings fresh_;
  std::optional<Round> round_;
};

}  // namespace tarry::core
