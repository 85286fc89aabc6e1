#include "engine/core/backlog.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "engine/core/probe.hpp"

namespace tarry::core {

Backlog::Backlog(Ordering ordering, const std::optional<Checkpoint>& start) : ordering_{ordering} {
  if (!start) return;
  unread_ = start->offset;
  inherited_.assign(start->finished.begin(), start->finished.end());
}

const Backlog::Entry* Backlog::admit(Record record, WallTime due) {
  const Offset offset = record.offset;
  unread_ = std::max(unread_, offset);
  skip_inherited();
  if (offset < unread_) return nullptr;
  unread_ = offset + 1;
  skip_inherited();

  Entry entry{.record = nullptr, .leaves_at = due, .lane = lane_of(record)};
  if (entry.lane) {
    Lane& lane = lanes_[*entry.lane];
    entry.leaves_at = lane.leaves_at = std::max(lane.leaves_at, due);
    ++lane.records;
  }
  bytes_ += footprint(record);
  entry.record = std::make_shared<const Record>(std::move(record));
  return &unfinished_.emplace_hint(unfinished_.end(), offset, std::move(entry))->second;
}

void Backlog::finish(Offset offset) {
  const Entry& entry = at(offset);
  if (entry.lane && --lanes_.at(*entry.lane).records == 0) lanes_.erase(*entry.lane);
  bytes_ -= footprint(*entry.record);
  finished_end_ = std::max(finished_end_, offset + 1);
  unfinished_.erase(offset);
}

Checkpoint Backlog::checkpoint() const {
  Checkpoint result{unfinished_.empty() ? unread_ : unfinished_.begin()->first};
  for (auto hole = unfinished_.begin(); hole != unfinished_.end() && hole->first < finished_end_;) {
    const Offset begin = hole->first + 1;
    const Offset end = ++hole == unfinished_.end() ? unread_ : hole->first;
    if (begin < end) result.finished.push_back({begin, end});
  }
  result.finished.insert(result.finished.end(), inherited_.begin(), inherited_.end());
  count(Probe::commit_past_unfinished, !result.finished.empty());
  return result;
}

std::optional<std::size_t> Backlog::lane_of(const Record& record) const {
  if (ordering_ == Ordering::partition) return 0;
  if (ordering_ == Ordering::key && record.key) return std::hash<std::string>{}(*record.key);
  return std::nullopt;
}

void Backlog::skip_inherited() {
  for (; !inherited_.empty() && inherited_.front().begin <= unread_; inherited_.pop_front()) {
    finished_end_ = inherited_.front().end;
    unread_ = std::max(unread_, finished_end_);
  }
}

}  // namespace tarry::core
