#include "engine/core/delay/partition_buffer.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {
namespace {

using formats::offsets_per_block;

/// Whether the next commit counts the entry as unfinished.
bool stays_unfinished(const PartitionBuffer::Entry& entry) { return entry.record && !entry.in_transaction; }

}  // namespace

PartitionBuffer::PartitionBuffer(const std::optional<Checkpoint>& checkpoint, formats::MetadataLimit limit)
    : max_finished_characters_{limit.finished_characters()} {
  if (!checkpoint) return;
  next_to_fetch_ = checkpoint->offset;
  finished_by_earlier_owner_.assign(checkpoint->finished.begin(), checkpoint->finished.end());
}

PartitionBuffer::Entry* PartitionBuffer::add(RecordPtr record) {
  const Offset offset = record->offset();
  skip_to(offset);
  if (offset < next_to_fetch_) return nullptr;
  TARRY_ASSERT(size_ == 0 || back().offset < offset);
  skip_to(offset + 1);
  ++changes_;
  ++size_;
  bytes_ += memory_footprint(*record);
  return &entries_.emplace_back(Entry{offset, std::move(record)});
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

// Offsets are mostly consecutive, so the distance from one end of the array is usually the whole search.
PartitionBuffer::Entry& PartitionBuffer::at(Offset offset) {
  TARRY_ASSERT(size_ > 0);
  const auto holds = [&](std::size_t index) {
    return index < entries_.size() && entries_[index].offset == offset;
  };
  std::size_t index = entries_.size() - 1 - static_cast<std::size_t>(back().offset - offset);
  if (!holds(index)) index = first_ + static_cast<std::size_t>(offset - front().offset);
  if (!holds(index))
    index = static_cast<std::size_t>(std::ranges::lower_bound(entries_, offset, {}, &Entry::offset) -
                                     entries_.begin());
  TARRY_ASSERT(holds(index) && entries_[index].record);
  return entries_[index];
}

void PartitionBuffer::add_to_transaction(Offset offset) {
  Entry& entry = at(offset);
  TARRY_ASSERT(!entry.in_transaction);
  entry.in_transaction = true;
  finished_end_ = std::max(finished_end_, offset + 1);
}

RecordPtr PartitionBuffer::finish(Offset offset) {
  ++changes_;
  RecordPtr record = std::exchange(at(offset).record, nullptr);
  --size_;
  const std::size_t footprint = memory_footprint(*record);
  TARRY_ASSERT(footprint <= bytes_);
  bytes_ -= footprint;
  finished_end_ = std::max(finished_end_, offset + 1);
  close_gaps();
  return record;
}

void PartitionBuffer::close_gaps() {
  if (entries_.size() > 2 * size_) {
    std::erase_if(entries_, [](const Entry& entry) { return !entry.record; });
    first_ = 0;
    return;
  }
  while (!entries_[first_].record) ++first_;
  while (!entries_.back().record) entries_.pop_back();
}

Checkpoint PartitionBuffer::checkpoint() const {
  const auto next_unfinished = [this](auto entry) {
    return std::find_if(entry, entries_.end(), stays_unfinished);
  };
  const auto offset_of = [this](auto entry) {
    return entry == entries_.end() ? next_to_fetch_ : entry->offset;
  };
  auto entry = next_unfinished(entries_.begin() + static_cast<std::ptrdiff_t>(first_));
  Checkpoint result{offset_of(entry)};
  while (entry != entries_.end() && entry->offset < finished_end_) {
    const Offset begin = entry->offset + 1;
    entry = next_unfinished(std::next(entry));
    if (begin < offset_of(entry)) result.finished.push_back({begin, offset_of(entry)});
  }
  result.finished.insert(result.finished.end(), finished_by_earlier_owner_.begin(),
                         finished_by_earlier_owner_.end());
  count_probe(Probe::commit_past_unfinished, !result.finished.empty());
  return result;
}

bool PartitionBuffer::passes_unfinished_record(const Checkpoint& checkpoint) const {
  const auto from = [entries = std::span{entries_}.subspan(first_)](Offset offset) {
    return std::ranges::lower_bound(entries, offset, {}, &Entry::offset);
  };
  const auto holds_unfinished_record = [&](OffsetRange range) {
    return std::any_of(from(range.begin), from(range.end), stays_unfinished);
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
  auto entries = unfinished();
  const auto first_not_fitting = std::ranges::find_if_not(entries, fits_up_to, &Entry::offset);
  if (first_not_fitting != entries.end()) {
    computed_send_limit_ = std::max(computed_send_limit_, first_not_fitting->offset);
  } else {
    fits_up_to(next_to_fetch_);
    const std::int64_t further_offsets = std::max<std::int64_t>(characters_left, 0) * offsets_per_block;
    computed_send_limit_ = std::max(computed_send_limit_, next_to_fetch_ + further_offsets);
  }
}

void PartitionBuffer::check_invariants() const {
  std::size_t records = 0;
  std::size_t bytes = 0;
  for (const Entry& entry : unfinished()) {
    TARRY_ASSERT(entry.offset == entry.record->offset() && entry.offset < next_to_fetch_);
    TARRY_ASSERT(!entry.in_transaction || entry.offset < finished_end_);
    ++records;
    bytes += memory_footprint(*entry.record);
  }
  TARRY_ASSERT(records == size_ && bytes == bytes_);
  TARRY_ASSERT(finished_by_earlier_owner_.empty() ||
               finished_by_earlier_owner_.front().begin > next_to_fetch_);
}

}  // namespace tarry::core
