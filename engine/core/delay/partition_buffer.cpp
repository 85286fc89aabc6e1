#include "engine/core/delay/partition_buffer.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/formats/commit_metadata.hpp"

namespace tarry::core {

PartitionBuffer::PartitionBuffer(const std::optional<Checkpoint>& start) {
  if (!start) return;
  unread_ = start->offset;
  inherited_.assign(start->finished.begin(), start->finished.end());
}

PartitionBuffer::Entry* PartitionBuffer::admit(Record record) {
  const Offset offset = record.offset;
  skip_to(offset);
  if (offset < unread_) return nullptr;
  skip_to(offset + 1);
  ++changes_;
  bytes_ += memory_footprint(record);
  Entry entry{std::make_shared<const Record>(std::move(record))};
  return &unfinished_.emplace_hint(unfinished_.end(), offset, std::move(entry))->second;
}

bool PartitionBuffer::skip_to(Offset offset) {
  if (offset <= unread_) return false;
  unread_ = offset;
  for (; !inherited_.empty() && inherited_.front().begin <= unread_; inherited_.pop_front()) {
    finished_end_ = inherited_.front().end;
    unread_ = std::max(unread_, finished_end_);
  }
  return true;
}

// Records are mostly sent, and finished, in the order of their offsets.
PartitionBuffer::Entries::iterator PartitionBuffer::find(Offset offset) {
  if (!unfinished_.empty() && unfinished_.begin()->first == offset) return unfinished_.begin();
  auto entry = last_found_.value_or(unfinished_.end());
  if (entry != unfinished_.end() && entry->first != offset) ++entry;
  if (entry == unfinished_.end() || entry->first != offset) entry = unfinished_.find(offset);
  if (entry == unfinished_.end()) throw std::out_of_range{"no such unfinished record"};
  last_found_ = entry;
  return entry;
}

void PartitionBuffer::stage(Offset offset) {
  at(offset).staged = true;
  finished_end_ = std::max(finished_end_, offset + 1);
}

void PartitionBuffer::finish(Offset offset) {
  ++changes_;
  const auto entry = find(offset);
  bytes_ -= memory_footprint(*entry->second.record);
  finished_end_ = std::max(finished_end_, offset + 1);
  if (last_found_ == entry) last_found_.reset();
  unfinished_.erase(entry);
}

Checkpoint PartitionBuffer::checkpoint() const {
  const auto hole_from = [this](auto entry) {
    return std::find_if(entry, unfinished_.end(), [](const auto& each) { return !each.second.staged; });
  };
  const auto offset_of = [this](auto hole) { return hole == unfinished_.end() ? unread_ : hole->first; };
  auto hole = hole_from(unfinished_.begin());
  Checkpoint result{offset_of(hole)};
  while (hole != unfinished_.end() && hole->first < finished_end_) {
    const Offset begin = hole->first + 1;
    hole = hole_from(std::next(hole));
    if (begin < offset_of(hole)) result.finished.push_back({begin, offset_of(hole)});
  }
  result.finished.insert(result.finished.end(), inherited_.begin(), inherited_.end());
  count_probe(Probe::commit_past_unfinished, !result.finished.empty());
  return result;
}

Offset PartitionBuffer::reach() const {
  return std::max(measured_reach_,
                  first_unfinished() + ((formats::finished_budget - 1) * formats::block_size));
}

void PartitionBuffer::measure_reach() {
  changes_ = 0;
  std::int64_t room = formats::finished_budget - 1;
  std::int64_t block = first_unfinished().value / formats::block_size;
  const auto move_to = [&](Offset offset) {
    const std::int64_t distance =
        (offset.value / formats::block_size) - std::exchange(block, offset.value / formats::block_size);
    if (distance > 0) room -= formats::cost_of_finished_blocks(distance - 1) + 1;
    return room >= 0;
  };
  const auto beyond =
      std::ranges::find_if(unfinished_, [&](const auto& entry) { return !move_to(entry.first); });
  if (beyond != unfinished_.end()) {
    measured_reach_ = std::max(measured_reach_, beyond->first);
  } else {
    move_to(unread_);
    measured_reach_ =
        std::max(measured_reach_, unread_ + (std::max<std::int64_t>(room, 0) * formats::block_size));
  }
}

}  // namespace tarry::core
