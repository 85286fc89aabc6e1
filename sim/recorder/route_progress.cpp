#include "sim/recorder/route_progress.hpp"

#include <algorithm>
#include <utility>

namespace tarry::sim {

void RouteProgress::append(std::int32_t partition, std::int64_t offset, props::RecordId id,
                           std::size_t bytes) {
  std::vector<Slot>& slots = partitions_[partition].slots;
  const auto index = static_cast<std::size_t>(offset);
  slots.resize(std::max(slots.size(), index + 1));
  slots[index] = {
      .id = id, .bytes = static_cast<std::uint32_t>(bytes), .finished = false, .unreleased = true};
  ++unfinished_;
}

void RouteProgress::fetch(const Process& process, std::int32_t partition, std::int64_t begin,
                          std::int64_t end) {
  Partition& state = partitions_[partition];
  if (state.holder != &process) {
    if (state.holder != nullptr) {
      gauge_->add(*state.holder, -state.unfinished_bytes(state.held_begin, state.held_end));
    }
    state.holder = &process;
    state.held_begin = state.held_end = begin;
  }
  if (end <= state.held_end) return;
  gauge_->add(process, state.unfinished_bytes(state.held_end, end));
  state.held_end = end;
}

bool RouteProgress::mark_finished(std::int32_t partition, std::int64_t offset) {
  Partition& state = partitions_.at(partition);
  Slot& slot = state.slots.at(static_cast<std::size_t>(offset));
  if (std::exchange(slot.finished, true)) return false;
  --unfinished_;
  if (state.held_begin <= offset && offset < state.held_end) {
    gauge_->add(*state.holder, -std::int64_t{slot.bytes});
  }
  return true;
}

std::vector<props::RecordId> RouteProgress::mark_dropped(std::int32_t partition, std::int64_t begin,
                                                         std::int64_t end) {
  const std::vector<Slot>& slots = partitions_[partition].slots;
  std::vector<props::RecordId> ids;
  for (std::int64_t offset = begin; offset < std::min(end, std::ssize(slots)); ++offset) {
    const Slot& slot = slots[static_cast<std::size_t>(offset)];
    if (!slot.withheld && mark_finished(partition, offset)) ids.push_back(slot.id);
  }
  return ids;
}

void RouteProgress::set_stored(std::int32_t partition, std::int64_t offset, bool stored) {
  Partition& state = partitions_[partition];
  if (offset >= std::ssize(state.slots)) return;
  state.slots[static_cast<std::size_t>(offset)].stored = stored;
  if (!stored) state.erased.push_back(offset);
}

std::vector<std::int64_t> RouteProgress::release(std::int32_t partition, std::int64_t committed) {
  Partition& state = partitions_[partition];
  std::vector<std::int64_t> candidates = std::exchange(state.erased, {});
  for (std::int64_t offset = state.committed; offset < std::min(committed, std::ssize(state.slots));
       ++offset) {
    candidates.push_back(offset);
    // A committed record is in the store or has ended, so the instance need not keep it in memory.
    if (state.held_begin <= offset && offset < state.held_end)
      gauge_->add(*state.holder, -state.unfinished_bytes(offset, offset + 1));
    state.slots[static_cast<std::size_t>(offset)].bytes = 0;
  }
  std::erase_if(candidates, [&](std::int64_t offset) {
    Slot& slot = state.slots[static_cast<std::size_t>(offset)];
    return offset >= committed || slot.stored || !std::exchange(slot.unreleased, false);
  });
  return candidates;
}

void RouteProgress::mark_withheld(std::int32_t partition, std::int64_t offset) {
  partitions_.at(partition).slots.at(static_cast<std::size_t>(offset)).withheld = true;
}

bool RouteProgress::is_finished(std::int32_t partition, std::int64_t offset) const {
  return partitions_.at(partition).slots.at(static_cast<std::size_t>(offset)).finished;
}

bool RouteProgress::is_settled() const {
  return unfinished_ == 0 && std::ranges::all_of(partitions_, [](const auto& entry) {
           return entry.second.committed >= std::ssize(entry.second.slots);
         });
}

std::int64_t RouteProgress::Partition::unfinished_bytes(std::int64_t begin, std::int64_t end) const {
  std::int64_t total = 0;
  for (std::int64_t offset = begin; offset < std::min(end, std::ssize(slots)); ++offset) {
    if (const Slot& slot = slots.at(static_cast<std::size_t>(offset)); !slot.finished) total += slot.bytes;
  }
  return total;
}

}  // namespace tarry::sim
