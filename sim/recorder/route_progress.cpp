#include "sim/recorder/route_progress.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

void BufferGauge::change(const Process& process, std::int64_t bytes) {
  const auto level = static_cast<std::size_t>(levels_[&process] += bytes);
  props::BufferPeak& peak = peaks_[process.host->instance];
  if (level > peak.bytes) {
    peak = {.instance = process.host->instance, .bytes = level, .reached = Simulation::current().now()};
  }
}

void BufferGauge::report_peaks(props::History& history) const {
  for (auto [instance, peak] : peaks_) {
    peak.t = Simulation::current().now();
    if (peak.bytes > 0) history.emplace_back(peak);
  }
}

void RouteProgress::append(std::int32_t partition, std::int64_t offset, props::RecordId id,
                           std::size_t bytes) {
  std::vector<Slot>& slots = partitions_[partition].slots;
  const auto index = static_cast<std::size_t>(offset);
  slots.resize(std::max(slots.size(), index + 1));
  slots[index] = {
      .id = id, .bytes = static_cast<std::uint32_t>(bytes), .delivered = false, .unreleased = true};
  ++undelivered_;
}

void RouteProgress::fetch(const Process& process, std::int32_t partition, std::int64_t begin,
                          std::int64_t end) {
  Partition& state = partitions_[partition];
  if (state.holder != &process) {
    if (state.holder != nullptr) {
      gauge_->change(*state.holder, -state.undelivered_bytes(state.held_begin, state.held_end));
    }
    state.holder = &process;
    state.held_begin = state.held_end = begin;
  }
  if (end <= state.held_end) return;
  gauge_->change(process, state.undelivered_bytes(state.held_end, end));
  state.held_end = end;
}

bool RouteProgress::deliver(std::int32_t partition, std::int64_t offset) {
  Partition& state = partitions_.at(partition);
  Slot& slot = state.slots.at(static_cast<std::size_t>(offset));
  if (std::exchange(slot.delivered, true)) return false;
  --undelivered_;
  if (state.held_begin <= offset && offset < state.held_end) {
    gauge_->change(*state.holder, -std::int64_t{slot.bytes});
  }
  return true;
}

std::vector<props::RecordId> RouteProgress::mark_dropped(std::int32_t partition, std::int64_t begin,
                                                         std::int64_t end) {
  const std::vector<Slot>& slots = partitions_[partition].slots;
  std::vector<props::RecordId> ids;
  for (std::int64_t offset = begin; offset < std::min(end, std::ssize(slots)); ++offset) {
    const Slot& slot = slots[static_cast<std::size_t>(offset)];
    if (!slot.promised && deliver(partition, offset)) ids.push_back(slot.id);
  }
  return ids;
}

void RouteProgress::note_stored(std::int32_t partition, std::int64_t offset, bool stored) {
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
    // What is in the store need no longer be in memory.
    if (state.held_begin <= offset && offset < state.held_end)
      gauge_->change(*state.holder, -state.undelivered_bytes(offset, offset + 1));
    state.slots[static_cast<std::size_t>(offset)].bytes = 0;
  }
  std::erase_if(candidates, [&](std::int64_t offset) {
    Slot& slot = state.slots[static_cast<std::size_t>(offset)];
    return offset >= committed || slot.stored || !std::exchange(slot.unreleased, false);
  });
  return candidates;
}

void RouteProgress::promise(std::int32_t partition, std::int64_t offset) {
  partitions_.at(partition).slots.at(static_cast<std::size_t>(offset)).promised = true;
}

bool RouteProgress::is_delivered(std::int32_t partition, std::int64_t offset) const {
  return partitions_.at(partition).slots.at(static_cast<std::size_t>(offset)).delivered;
}

bool RouteProgress::is_settled() const {
  return undelivered_ == 0 && std::ranges::all_of(partitions_, [](const auto& p) {
           return p.second.committed >= std::ssize(p.second.slots);
         });
}

std::int64_t RouteProgress::Partition::undelivered_bytes(std::int64_t begin, std::int64_t end) const {
  std::int64_t total = 0;
  for (std::int64_t offset = begin; offset < std::min(end, std::ssize(slots)); ++offset) {
    if (const Slot& slot = slots.at(static_cast<std::size_t>(offset)); !slot.delivered) total += slot.bytes;
  }
  return total;
}

}  // namespace tarry::sim
