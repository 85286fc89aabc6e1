#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/checkpoint.hpp"
#include "engine/core/route/background_requests.hpp"
#include "engine/core/schedule/catch_up_tracker.hpp"

namespace tarry::core {

/// Whether `cancel` ends a schedule that has the same cancel key, is in `partition` and has this timestamp.
bool supersedes(const FoundCancel& cancel, PartitionId partition, Timestamp timestamp);

/// Finds cancels and replacements that are in a different partition from their schedule.
///
/// If the source's producers may differ in their partitioners, the scan is always active. Otherwise it is
/// active from an expansion until no schedule from before the expansion can be cancelled any more. While it
/// is active, a worker (the scanner) reads every partition of the source, and no schedule with an id fires
/// until the scanner has caught up. The scanner can find a cancel before the route has read its schedule. So
/// each found cancel is kept until the route has read its own partitions up to the same point in time. The
/// scanner pauses while too many are kept.
class CancelScan {
 public:
  CancelScan(Duration settle, bool is_always_active) : settle_{settle}, is_always_active_{is_always_active} {}

  /// Takes the committed scan offsets of a partition that has been assigned.
  void on_assigned(const std::optional<ScanOffsets>& committed);
  /// Returns false if the result comes from a broker with outdated metadata, and must be ignored.
  bool on_end_offsets(const EndOffsetsResult& result, Now requested_at);
  /// Returns false if the result belongs to an earlier scan, and must be ignored.
  bool on_scan_result(const ScanResult& result);
  /// All the route's own partitions have been read up to this time.
  void on_read_watermark(SteadyTime read_watermark, SteadyTime now);
  /// The partition may have other records from this offset on.
  void on_log_truncated(PartitionId partition, Offset offset);
  /// Starts the time for `settle` again. A new partition may have no owner until the rebalance is over, and
  /// its first owner takes its scan offsets from the commit of another partition.
  void on_rebalancing(SteadyTime now) { settling_since_ = now; }
  /// Call this once `has_settled`, when every schedule from before the expansion that has an id has ended.
  void finish();
  /// Forgets everything. For when the route owns no partition any more.
  void reset();
  /// The request that starts, restarts, pauses or stops the scanner, if one is needed. Each is returned once.
  std::optional<BackgroundRequest> take_request();
  /// Whether many cancels are kept that end offsets, requested after this time, would release.
  [[nodiscard]] bool wants_end_offsets_after(SteadyTime time) const {
    return kept_count() >= max_kept / 2 && closed_batch_ && time <= closed_batch_->closed_at;
  }

  [[nodiscard]] bool is_active() const { return is_expanding() || (is_always_active_ && partitions_ > 1); }
  /// Whether the scanner and the route have both read every record that was placed under an earlier count.
  [[nodiscard]] bool has_settled() const { return has_settled_; }
  /// Changes whenever the scan starts again, which also makes `has_settled` false.
  [[nodiscard]] std::uint64_t scan_id() const { return scan_id_; }
  /// The source's partition count.
  [[nodiscard]] std::int32_t partitions() const { return partitions_; }
  /// The scanner's read watermark. It has a meaning only while the scan is active.
  [[nodiscard]] std::optional<Now> read_watermark() const { return catch_up_.read_watermark(); }
  /// What to commit.
  [[nodiscard]] const ScanOffsets& scan_offsets() const { return scan_offsets_; }
  /// Whether a cancel that is being kept ends this schedule, which the route has only now read.
  [[nodiscard]] bool has_cancel_for(const ScheduleEntry& entry, PartitionId partition) const;
  [[nodiscard]] std::vector<FoundCancel> kept_cancels() const;

 private:
  /// The latest for each cancel key and partition.
  using FoundCancels = std::map<std::pair<CancelKey, PartitionId>, FoundCancel>;

  /// The cancels that were found before `closed_at`. They are dropped when the route's read watermark passes
  /// it.
  struct ClosedBatch {
    FoundCancels cancels;
    std::vector<Offset> positions;
    SteadyTime closed_at;
    bool past_settle;  ///< The scanner had read everything that was written until `settle` after the
                       ///< expansion.
  };

  static constexpr std::size_t max_kept = 32'768;

  [[nodiscard]] bool is_expanding() const { return partitions_ > scan_offsets_.settled_count; }
  [[nodiscard]] std::size_t kept_count() const {
    return open_batch_.size() + (closed_batch_ ? closed_batch_->cancels.size() : 0);
  }
  void restart();
  void advance_read_watermark();

  Duration settle_;
  bool is_always_active_;
  ScanOffsets scan_offsets_;
  std::int32_t partitions_ = 0;
  SteadyTime settling_since_{};
  SteadyTime counted_at_{};
  std::optional<std::vector<Offset>> last_ends_;

  std::uint64_t scan_id_ = 0;
  bool needs_request_ = false;
  bool is_paused_ = false;
  bool has_settled_ = false;
  std::vector<Offset> positions_;  ///< The next offset that the scanner will read in each partition.
  CatchUpTracker<std::vector<Offset>> catch_up_;
  FoundCancels open_batch_;
  std::optional<ClosedBatch> closed_batch_;
};

}  // namespace tarry::core
