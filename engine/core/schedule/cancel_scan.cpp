#include "engine/core/schedule/cancel_scan.hpp"

#include <algorithm>
#include <ranges>

#include "engine/base/probe.hpp"

namespace tarry::core {
namespace {

// A smaller count comes from a broker that lags or, if it lasts, from a topic that was made anew.
constexpr Duration longest_lag = std::chrono::minutes{1};

}  // namespace

bool supersedes(const FoundCancel& found_cancel, PartitionId partition, Timestamp stamp) {
  if (found_cancel.partition == partition) return false;  // There, offsets decide.
  if (found_cancel.timestamp != stamp) return found_cancel.timestamp > stamp;
  // Within one millisecond, a producer is taken to have moved on from the old partitions to the new.
  return found_cancel.home == found_cancel.partition ||
         (found_cancel.cancels && found_cancel.home != partition);
}

void CancelScan::adopt(const std::optional<ScanOffsets>& stored) {
  if (stored && scan_offsets_.since == 0) {
    scan_offsets_ = *stored;
  } else if (stored) {
    std::vector<Offset>& positions = scan_offsets_.positions;
    scan_offsets_.since = std::min(scan_offsets_.since, stored->since);
    positions.resize(std::min(positions.size(), stored->positions.size()));
    for (std::size_t i = 0; i < positions.size(); ++i)
      positions[i] = std::min(positions[i], stored->positions[i]);
  }
  if (is_up()) begin_scan_id();
}

bool CancelScan::sounded(const EndOffsetsResult& sounding, SteadyTime begun) {
  if (sounding.partitions < partitions_ && begun < counted_at_ + longest_lag) return false;
  counted_at_ = begun;
  if (scan_offsets_.since == 0 || sounding.partitions < std::max(scan_offsets_.since, partitions_))
    scan_offsets_ = {
        std::min(scan_offsets_.since == 0 ? sounding.partitions : scan_offsets_.since, sounding.partitions)};
  if (std::exchange(partitions_, sounding.partitions) != partitions_) {
    grown_at_ = begun;
    last_ends_.reset();
    begin_scan_id();
  }
  // This count shows that the topic had not grown when those ends were found.
  if (!is_up() && last_ends_) scan_offsets_.positions = *last_ends_;
  if (std::ssize(sounding.ends) != partitions_) return true;

  const auto ends = sounding.ends | std::views::values;
  last_ends_.emplace(ends.begin(), ends.end());
  if (is_up()) {
    pursuit_.add({ends.begin(), ends.end()}, begun);
    pursue();
  }
  return true;
}

bool CancelScan::scan_result(const ScanResult& scan_result) {
  if (scan_result.scan_id != scan_id_) return false;
  for (const FoundCancel& found_cancel : scan_result.found_cancels) {
    FoundCancel& kept =
        fresh_.try_emplace({found_cancel.name, found_cancel.partition}, found_cancel).first->second;
    if (std::tie(found_cancel.timestamp, found_cancel.cancels) > std::tie(kept.timestamp, kept.cancels))
      kept = found_cancel;
  }
  for (const auto& [partition, position] : scan_result.positions)
    positions_.at(static_cast<std::size_t>(partition)) = position;
  pursue();
  return true;
}

void CancelScan::intake_passed(SteadyTime vouched, SteadyTime now) {
  if (round_) {
    if (vouched <= round_->closed_at) return;
    // Until then they stay, for the first owner of a new partition to begin from.
    if (round_->settled) scan_offsets_.positions = std::move(round_->positions);
    settled_ = round_->settled;
  }
  round_ = {std::exchange(fresh_, {}), positions_, now, pursuit_.vouched() >= grown_at_ + settle_};
}

void CancelScan::stand_down() {
  count_probe(Probe::watch_ended);
  scan_offsets_.since = partitions_;
  begin_scan_id();
}

void CancelScan::reset() {
  scan_offsets_ = {};
  partitions_ = 0;
  last_ends_.reset();
  begin_scan_id();
}

std::optional<StartScan> CancelScan::take_order() {
  if (!std::exchange(has_order_, false)) return std::nullopt;
  return StartScan{scan_id_, positions_};
}

bool CancelScan::has_superseded(const ScheduleEntry& entry, PartitionId partition) const {
  const auto any_in = [&](const Sightings& found_cancels) {
    for (auto kept = found_cancels.lower_bound({entry.name, {}});
         kept != found_cancels.end() && kept->first.first == entry.name; ++kept) {
      if (supersedes(kept->second, partition, entry.schedule_key.timestamp)) return true;
    }
    return false;
  };
  return any_in(fresh_) || (round_ && any_in(round_->found_cancels));
}

std::vector<FoundCancel> CancelScan::kept() const {
  std::vector<FoundCancel> all;
  std::ranges::copy(fresh_ | std::views::values, std::back_inserter(all));
  if (round_) std::ranges::copy(round_->found_cancels | std::views::values, std::back_inserter(all));
  return all;
}

void CancelScan::begin_scan_id() {
  ++scan_id_;
  has_order_ = has_order_ || is_up() || !positions_.empty();
  settled_ = false;
  positions_ = scan_offsets_.positions;
  positions_.resize(is_up() ? static_cast<std::size_t>(partitions_) : 0);
  pursuit_ = {};
  fresh_.clear();
  round_.reset();
}

void CancelScan::pursue() {
  pursuit_.advance([this](const std::vector<Offset>& ends) {
    return std::ranges::equal(positions_, ends, std::greater_equal{});
  });
}

}  // namespace tarry::core
