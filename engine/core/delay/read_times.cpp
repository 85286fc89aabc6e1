#include "engine/core/delay/read_times.hpp"

#include <algorithm>
#include <ranges>

namespace tarry::core {

std::optional<WallTime> ReadTimes::find(Offset offset) const {
  const auto entry = std::ranges::upper_bound(times_, offset, {}, &ReadTime::end);
  return entry == times_.end() ? std::nullopt : std::optional{entry->time};
}

void ReadTimes::add(Offset offset, WallTime now) {
  if (times_.empty() || times_.back().time < now) times_.push_back({offset, now});
  times_.back().end = offset + 1;
}

const std::vector<ReadTime>& ReadTimes::begin_commit(Offset offset, WallTime due_if_read_by,
                                                     std::size_t limit) {
  std::erase_if(times_, [&](const ReadTime& entry) { return entry.end <= offset; });
  // Each period keeps its last entry. The periods are aligned, so merging again adds no further error.
  for (Duration period = std::chrono::milliseconds{1}; times_.size() > limit; period *= 2) {
    const auto period_of = [&](const ReadTime& entry) {
      return entry.time <= due_if_read_by ? 0 : entry.time.time_since_epoch() / period;
    };
    const auto in_one_period = [&](const ReadTime& one, const ReadTime& other) {
      return period_of(one) == period_of(other);
    };
    times_.erase(times_.begin(),
                 std::ranges::unique(std::views::reverse(times_), in_one_period).begin().base());
  }
  return times_;
}

}  // namespace tarry::core
