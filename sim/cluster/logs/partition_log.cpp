#include "sim/cluster/logs/partition_log.hpp"

#include <algorithm>

namespace tarry::sim {

std::int64_t PartitionLog::stable_offset() const {
  std::int64_t stable = end_;
  for (const auto& [producer, first_offset] : open_transactions_) stable = std::min(stable, first_offset);
  return std::max(stable, start_);
}

std::vector<PartitionLog::AbortedTransaction> PartitionLog::aborted(std::int64_t from,
                                                                    std::int64_t to) const {
  std::vector<AbortedTransaction> found;
  std::copy_if(std::ranges::lower_bound(aborted_, from, {}, &AbortedTransaction::marker_offset),
               aborted_.end(), std::back_inserter(found),
               [to](const AbortedTransaction& each) { return each.first_offset < to; });
  return found;
}

void PartitionLog::append(const protocol::BatchHeader& batch, std::int32_t bytes,
                          BatchStore::Location location, const TopicConfig& config, std::int64_t now_ms) {
  const std::int64_t timestamp = batch.max_timestamp >= 0 ? batch.max_timestamp : now_ms;
  const bool rolls = segments_.empty() || segments_.back().bytes + bytes > config.segment_bytes ||
                     timestamp - segments_.back().first_timestamp > config.segment_ms;
  if (rolls) segments_.push_back({.first_timestamp = timestamp});
  if (batch.is_transactional() && !batch.is_control())
    open_transactions_.try_emplace(batch.producer.id, end_);

  entries_.push_back({end_, batch.end_offset(), batch.max_timestamp, batch.leader_epoch, bytes, location});
  Segment& segment = segments_.back();
  segment.end_offset = end_ = batch.end_offset();
  segment.bytes += bytes;
  segment.max_timestamp = std::max(segment.max_timestamp, timestamp);
}

void PartitionLog::end_transaction(std::int64_t producer, bool commit) {
  const auto ended = open_transactions_.extract(producer);
  if (ended && !commit) aborted_.push_back({producer, ended.mapped(), end_ - 1});
}

void PartitionLog::drop_entries_before(std::int64_t offset) {
  entries_.erase(entries_.begin(), std::ranges::upper_bound(entries_, offset, {}, &Entry::end_offset));
}

void PartitionLog::delete_before(std::int64_t offset) {
  start_ = std::max(start_, offset);
  drop_entries_before(start_);
  segments_.erase(segments_.begin(), std::ranges::upper_bound(segments_, start_, {}, &Segment::end_offset));
}

void PartitionLog::replace_before(std::int64_t end, const std::vector<Entry>& compacted,
                                  std::int64_t now_ms) {
  drop_entries_before(end);
  entries_.insert(entries_.begin(), compacted.begin(), compacted.end());
  drop_entries_before(start_);
  for (std::int64_t from = start_; Segment & segment : segments_) {
    if (segment.end_offset > end) break;
    segment.first_compacted_at = segment.first_compacted_at.value_or(now_ms);
    segment.bytes = 0;
    for (const Entry& entry : entries(from, segment.end_offset)) segment.bytes += entry.bytes;
    from = segment.end_offset;
  }
}

void PartitionLog::begin_epoch(std::int32_t epoch) {
  std::erase_if(epoch_starts_, [this](const auto& earlier) { return earlier.second == end_; });
  epoch_starts_[epoch] = end_;
}

std::int32_t PartitionLog::epoch_of(std::int64_t offset) const {
  const auto later =
      std::ranges::find_if(epoch_starts_, [&](const auto& each) { return each.second > offset; });
  return later == epoch_starts_.begin() ? -1 : std::prev(later)->first;
}

PartitionLog::EpochEnd PartitionLog::end_of_epoch(std::int32_t epoch) const {
  if (epoch == epoch_starts_.rbegin()->first) return {epoch, end_};
  const auto later = epoch_starts_.upper_bound(epoch);
  if (epoch < 0 || later == epoch_starts_.end()) return {};
  return {later == epoch_starts_.begin() ? epoch : std::prev(later)->first, std::max(later->second, start_)};
}

}  // namespace tarry::sim
