#include "engine/core/schedule/cancel_scan.hpp"

#include <algorithm>
#include <ranges>

#include "engine/base/probe.hpp"

namespace tarry::core {
namespace {

// A smaller partition count comes from a broker with outdated metadata. If it lasts longer than this, the
// source was deleted and created again.
constexpr Duration max_metadata_lag = std::chrono::minutes{1};

}  // namespace

bool supersedes(const FoundCancel& cancel, PartitionId partition, Timestamp timestamp) {
  if (cancel.partition == partition) return false;  // Within one partition, the offsets decide.
  if (cancel.timestamp != timestamp) return cancel.timestamp > timestamp;
  // With equal timestamps, assume that the producer went from the old partition count to the new one.
  return cancel.home == cancel.partition || (cancel.is_cancel && cancel.home != partition);
}

void CancelScan::on_assigned(const std::optional<ScanOffsets>& committed) {
  if (committed && scan_offsets_.settled_count == 0) {
    scan_offsets_ = *committed;
  } else if (committed) {
    std::vector<Offset>& positions = scan_offsets_.positions;
    scan_offsets_.settled_count = std::min(scan_offsets_.settled_count, committed->settled_count);
    positions.resize(std::min(positions.size(), committed->positions.size()));
    for (std::size_t i = 0; i < positions.size(); ++i)
      positions[i] = std::min(positions[i], committed->positions[i]);
  }
  if (is_active()) restart();
}

bool CancelScan::on_end_offsets(const EndOffsetsResult& result, Now requested_at) {
  if (result.partitions < partitions_ && requested_at.steady < counted_at_ + max_metadata_lag) return false;
  counted_at_ = requested_at.steady;
  const std::int32_t settled = scan_offsets_.settled_count;
  if (settled == 0) {
    scan_offsets_ = {result.partitions};
  } else if (result.partitions < std::max(settled, partitions_)) {
    scan_offsets_ = {std::min(settled, result.partitions)};
  }
  if (std::exchange(partitions_, result.partitions) != partitions_) {
    settling_since_ = std::max(settling_since_, requested_at.steady);
    last_ends_.reset();
    restart();
  }
  // This count shows that the topic had not grown when the previous end offsets were read. A later scan need
  // not read anything below them.
  if (!is_active() && last_ends_) scan_offsets_.positions = *last_ends_;
  if (std::ssize(result.ends) != partitions_) return true;

  const auto ends = result.ends | std::views::values;
  last_ends_.emplace(ends.begin(), ends.end());
  if (is_active()) {
    catch_up_.add({ends.begin(), ends.end()}, requested_at);
    advance_read_watermark();
  }
  return true;
}

bool CancelScan::on_scan_result(const ScanResult& result) {
  if (result.scan_id != scan_id_) return false;
  for (const FoundCancel& found : result.found_cancels) {
    FoundCancel& kept = open_batch_.try_emplace({found.cancel_key, found.partition}, found).first->second;
    if (std::tie(found.timestamp, found.is_cancel) > std::tie(kept.timestamp, kept.is_cancel)) kept = found;
  }
  for (const auto& [partition, position] : result.positions) {
    positions_.at(static_cast<std::size_t>(partition)) = position;
  }
  advance_read_watermark();
  return true;
}

void CancelScan::on_read_watermark(SteadyTime read_watermark, SteadyTime now) {
  if (closed_batch_) {
    if (read_watermark <= closed_batch_->closed_at) return;
    // Until an expansion has settled, the committed positions stay where they are. The first owner of a new
    // partition starts its scan from them.
    if (closed_batch_->past_settle || !is_expanding())
      scan_offsets_.positions = std::move(closed_batch_->positions);
    has_settled_ = closed_batch_->past_settle && is_expanding();
  }
  const std::optional<Now> scanned_to = catch_up_.read_watermark();
  closed_batch_ = {std::exchange(open_batch_, {}), positions_, now,
                   scanned_to && scanned_to->steady >= settling_since_ + settle_};
}

void CancelScan::on_log_truncated(PartitionId partition, Offset offset) {
  std::vector<Offset>& positions = scan_offsets_.positions;
  if (const auto index = static_cast<std::size_t>(partition); index < positions.size())
    positions[index] = std::min(positions[index], offset);
  last_ends_.reset();
  restart();
}

void CancelScan::finish() {
  count_probe(Probe::cancel_scan_ended);
  scan_offsets_.settled_count = partitions_;
  has_settled_ = false;
  if (!is_active()) restart();
}

void CancelScan::reset() {
  scan_offsets_ = {};
  partitions_ = 0;
  last_ends_.reset();
  restart();
}

std::optional<BackgroundRequest> CancelScan::take_request() {
  if (std::exchange(needs_request_, false)) return StartScan{scan_id_, positions_};
  const bool is_full = kept_count() >= max_kept;
  if (std::exchange(is_paused_, is_full) == is_full) return std::nullopt;
  return PauseScan{is_full};
}

bool CancelScan::has_cancel_for(const ScheduleEntry& entry, PartitionId partition) const {
  const auto any_in = [&](const FoundCancels& cancels) {
    for (auto kept = cancels.lower_bound({entry.cancel_key, {}});
         kept != cancels.end() && kept->first.first == entry.cancel_key; ++kept) {
      if (supersedes(kept->second, partition, entry.key.timestamp)) return true;
    }
    return false;
  };
  return any_in(open_batch_) || (closed_batch_ && any_in(closed_batch_->cancels));
}

std::vector<FoundCancel> CancelScan::kept_cancels() const {
  std::vector<FoundCancel> all;
  std::ranges::copy(open_batch_ | std::views::values, std::back_inserter(all));
  if (closed_batch_) std::ranges::copy(closed_batch_->cancels | std::views::values, std::back_inserter(all));
  return all;
}

// Starts again from the committed positions, or stops the scanner if the scan is no longer active.
void CancelScan::restart() {
  ++scan_id_;
  needs_request_ = needs_request_ || is_active() || !positions_.empty();
  has_settled_ = is_paused_ = false;
  positions_ = scan_offsets_.positions;
  positions_.resize(is_active() ? static_cast<std::size_t>(partitions_) : 0);
  catch_up_ = {};
  open_batch_.clear();
  closed_batch_.reset();
}

void CancelScan::advance_read_watermark() {
  catch_up_.advance([this](const std::vector<Offset>& ends) {
    return std::ranges::equal(positions_, ends, std::greater_equal{});
  });
}

}  // namespace tarry::core
