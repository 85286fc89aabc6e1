#include "engine/core/delay/partition_buffer.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {

using formats::offsets_per_block;

PartitionBuffer::PartitionBuffer(const std::optional<Checkpoint>& checkpoint, formats::MetadataLimit limit)
    : max_finished_characters_{limit.finished_characters()} {
  if (!checkpoint) return;
  next_to_fetch_ = checkpoint->offset;
  finished_by_earlier_owner_.assign(checkpoint->finished.begin(), checkpoint->finished.end());
}

PartitionBuffer::Entry* PartitionBuffer::add(Record record) {
  const Offset offset = record.offset;
  skip_to(offset);
  if (offset < next_to_fetch_) return nullptr;
  TARRY_ASSERT(unfinished_.empty() || unfinished_.rbegin()->first < offset);
  skip_to(offset + 1);
  ++changes_;
  bytes_ += memory_footprint(record);
  Entry entry{std::make_shared<const Record>(std::move(record))};
  return &unfinished_.emplace_hint(unfinished_.end(), offset, std::move(entry))->second;
}

bool PartitionBuffer::skip_to(Offset offset) {
  if (offset <= next_to_fetch_) return false;
  next_to_fetch_ = offset;
  auto& ranges = finished_by_earlier_owner_;
  for (; !ranges.empty() && ranges.front().begin <= next_to_fetch_; ranges.pop_front()) {
    finished_end_ = ranges.front().end;
    next_to_fetch_ = std::max(next_to_fetch_, finished_end_);
  }
  return true;
}

// Records are mostly sent and finished in offset order, so the entry is usually the first or the next one.
PartitionBuffer::Entries::iterator PartitionBuffer::find(Offset offset) {
  if (!unfinished_.empty() && unfinished_.begin()->first == offset) return unfinished_.begin();
  auto entry = last_found_.value_or(unfinished_.end());
  if (entry != unfinished_.end() && entry->first != offset) ++entry;
  if (entry == unfinished_.end() || entry->first != offset) entry = unfinished_.find(offset);
  TARRY_ASSERT(entry != unfinished_.end());
  last_found_ = entry;
  return entry;
}

void PartitionBuffer::add_to_transaction(Offset offset) {
  Entry& entry = at(offset);
  TARRY_ASSERT(!entry.in_transaction);
  entry.in_transaction = true;
  finished_end_ = std::max(finished_end_, offset + 1);
}

void PartitionBuffer::finish(Offset offset) {
  ++changes_;
  const auto entry = find(offset);
  const std::size_t footprint = memory_footprint(*entry->second.record);
  TARRY_ASSERT(footprint <= bytes_);
  bytes_ -= footprint;
  finished_end_ = std::max(finished_end_, offset + 1);
  if (last_found_ == entry) last_found_.reset();
  unfinished_.erase(entry);
}

Checkpoint PartitionBuffer::checkpoint() const {
  const auto next_unfinished = [this](auto entry) {
    return std::find_if(entry, unfinished_.end(),
                        [](const auto& each) { return !each.second.in_transaction; });
  };
  const auto offset_of = [this](auto entry) {
    return entry == unfinished_.end() ? next_to_fetch_ : entry->first;
  };
  auto entry = next_unfinished(unfinished_.begin());
  Checkpoint result{offset_of(entry)};
  while (entry != unfinished_.end() && entry->first < finished_end_) {
    const Offset begin = entry->first + 1;
    entry = next_unfinished(std::next(entry));
    if (begin < offset_of(entry)) result.finished.push_back({begin, offset_of(entry)});
  }
  result.finished.insert(result.finished.end(), finished_by_earlier_owner_.begin(),
                         finished_by_earlier_owner_.end());
  count_probe(Probe::commit_past_unfinished, !result.finished.empty());
  return result;
}

bool PartitionBuffer::passes_unfinished_record(const Checkpoint& checkpoint) const {
  const auto holds_unfinished_record = [this](OffsetRange range) {
    return std::any_of(unfinished_.lower_bound(range.begin), unfinished_.lower_bound(range.end),
                       [](const auto& each) { return !each.second.in_transaction; });
  };
  return checkpoint.offset > next_to_fetch_ || holds_unfinished_record({{}, checkpoint.offset}) ||
         std::ranges::any_of(checkpoint.finished, holds_unfinished_record);
}

Offset PartitionBuffer::send_limit() const {
  const Offset worst_case = first_unfinished() + ((max_finished_characters_ - 1) * offsets_per_block);
  return std::max(computed_send_limit_, worst_case);
}

void PartitionBuffer::set_metadata_limit(formats::MetadataLimit limit) {
  max_finished_characters_ = limit.finished_characters();
  computed_send_limit_ = {};
  recompute_send_limit();
}

// A block with an unfinished record takes one character, and a run of finished blocks takes a few in all.
void PartitionBuffer::recompute_send_limit() {
  changes_ = 0;
  std::int64_t characters_left = max_finished_characters_ - 1;
  std::int64_t block = first_unfinished().value / offsets_per_block;
  const auto fits_up_to = [&](Offset offset) {
    const std::int64_t next_block = offset.value / offsets_per_block;
    const std::int64_t distance = next_block - std::exchange(block, next_block);
    if (distance > 0) characters_left -= formats::cost_of_finished_blocks(distance - 1) + 1;
    return characters_left >= 0;
  };
  const auto first_not_fitting =
      std::ranges::find_if(unfinished_, [&](const auto& entry) { return !fits_up_to(entry.first); });
  if (first_not_fitting != unfinished_.end()) {
    computed_send_limit_ = std::max(computed_send_limit_, first_not_fitting->first);
  } else {
    fits_up_to(next_to_fetch_);
    const std::int64_t further_offsets = std::max<std::int64_t>(characters_left, 0) * offsets_per_block;
    computed_send_limit_ = std::max(computed_send_limit_, next_to_fetch_ + further_offsets);
  }
}

void PartitionBuffer::check_invariants() const {
  std::size_t bytes = 0;
  for (const auto& [offset, entry] : unfinished_) {
    TARRY_ASSERT(offset == entry.record->offset && offset < next_to_fetch_);
    TARRY_ASSERT(!entry.in_transaction || offset < finished_end_);
    bytes += memory_footprint(*entry.record);
  }
  TARRY_ASSERT(bytes == bytes_);
  TARRY_ASSERT(finished_by_earlier_owner_.empty() ||
               finished_by_earlier_owner_.front().begin > next_to_fetch_);
}

}  // namespace tarry::core
