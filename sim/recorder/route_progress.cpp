#include "sim/recorder/route_progress.hpp"

#include <algorithm>
#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

RouteProgress::Place RouteProgress::append(std::int32_t partition, const Record& record, props::RecordId id,
                                           std::size_t outputs) {
  std::vector<Slot>& slots = current(partition).slots;
  const auto index = static_cast<std::size_t>(record.offset);
  slots.resize(std::max(slots.size(), index + 1));
  slots[index] = {.id = id,
                  .timestamp_ms = record.timestamp
                                      ? record.timestamp->time_since_epoch() / std::chrono::milliseconds{1}
                                      : -1,
                  .bytes = static_cast<std::uint32_t>(record.size()),
                  .missing_outputs = static_cast<std::int32_t>(outputs),
                  .finished = outputs == 0,
                  .unreleased = true};
  if (outputs > 0) ++unfinished_;
  return {incarnations_.size() - 1, partition, record.offset};
}

void RouteProgress::on_source_deleted() {
  for (auto& [partition, state] : incarnations_.back()) {
    for (std::int64_t offset = 0; offset < std::ssize(state.slots); ++offset) {
      const Place place{incarnations_.size() - 1, partition, offset};
      if (!slot_at(place).stored) mark_finished(place);
    }
  }
  incarnations_.emplace_back();
}

void RouteProgress::fetch(const Process& process, std::int32_t partition, std::int64_t begin,
                          std::int64_t end) {
  Partition& state = current(partition);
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

void RouteProgress::mark_delivered(const Place& place) {
  Slot& slot = slot_at(place);
  if (--slot.missing_outputs <= 0) {
    mark_finished(place);
  } else if (slot.awaited) {
    last_progress_ = now();
  }
}

bool RouteProgress::mark_finished(const Place& place) {
  Slot& slot = slot_at(place);
  if (std::exchange(slot.finished, true)) return false;
  --unfinished_;
  if (slot.awaited) last_progress_ = now();
  const Partition& state = incarnations_.at(place.incarnation).at(place.partition);
  if (state.held_begin <= place.offset && place.offset < state.held_end) {
    gauge_->add(*state.holder, -std::int64_t{slot.bytes});
  }
  return true;
}

std::vector<props::RecordId> RouteProgress::mark_dropped(
    std::int32_t partition, std::int64_t begin, std::int64_t end,
    const std::function<bool(props::RecordId)>& may_be_dropped) {
  std::vector<props::RecordId> ids;
  for (std::int64_t offset = begin; offset < std::min(end, std::ssize(current(partition).slots)); ++offset) {
    const Place place{incarnations_.size() - 1, partition, offset};
    if (may_be_dropped(id_at(place)) && mark_dropped(place)) ids.push_back(id_at(place));
  }
  return ids;
}

std::optional<RouteProgress::Place> RouteProgress::find(const StoreKey& key) {
  for (std::size_t incarnation = incarnations_.size(); incarnation-- > 0;) {
    const Place place{incarnation, key.partition, key.offset};
    if (key.offset < std::ssize(incarnations_[incarnation][key.partition].slots) &&
        (incarnation == 0 || slot_at(place).timestamp_ms == key.timestamp_ms))
      return place;
  }
  return std::nullopt;
}

void RouteProgress::await_again_if_blocked(const Place& place) {
  Slot& slot = slot_at(place);
  if (!slot.finished || slot.missing_outputs <= 0 || !slot.unreleased || route_->store.empty()) return;
  slot.finished = false;
  slot.bytes = 0;
  ++unfinished_;
}

void RouteProgress::set_stored(const StoreKey& key, bool stored) {
  const std::optional<Place> place = find(key);
  if (!place) return;
  slot_at(*place).stored = stored;
  if (!stored) erased_[key.partition].push_back(*place);
}

std::vector<RouteProgress::Place> RouteProgress::release(std::int32_t partition, std::int64_t committed) {
  Partition& state = current(partition);
  const std::size_t incarnation = incarnations_.size() - 1;
  std::vector<Place> candidates = std::exchange(erased_[partition], {});
  for (std::int64_t offset = state.committed; offset < std::min(committed, std::ssize(state.slots));
       ++offset) {
    candidates.push_back({incarnation, partition, offset});
    // A committed record is in the store or has ended, so the instance need not keep it in memory.
    if (state.held_begin <= offset && offset < state.held_end)
      gauge_->add(*state.holder, -state.unfinished_bytes(offset, offset + 1));
    slot_at(candidates.back()).bytes = 0;
  }
  std::erase_if(candidates, [&](const Place& place) {
    Slot& slot = slot_at(place);
    const bool can_be_read_again = place.incarnation == incarnation && place.offset >= committed;
    return can_be_read_again || slot.stored || !std::exchange(slot.unreleased, false);
  });
  return candidates;
}

bool RouteProgress::is_settled() const {
  return unfinished_ == 0 && std::ranges::all_of(incarnations_.back(), [](const auto& entry) {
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
