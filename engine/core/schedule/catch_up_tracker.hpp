#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "engine/base/types.hpp"

namespace tarry::core {

/// The earlier of two read watermarks. It is empty if either is.
inline std::optional<Now> earlier(std::optional<Now> one, std::optional<Now> other) {
  if (!one || !other) return std::nullopt;
  return other->steady < one->steady ? other : one;
}

/// Computes a reader's *read watermark*: the time up to which it has read everything that was written.
///
/// The caller adds each end offset that it gets from the brokers, with the time at which it asked. Once the
/// reader has reached an end offset, it has read every record that was acknowledged before that time. `End`
/// is one offset, or one for each of several partitions.
template <typename End>
class CatchUpTracker {
 public:
  void add(End end, Now requested_at) {
    constexpr std::size_t max_unreached = 64;
    if (unreached_.size() == max_unreached) unreached_.pop_back();
    unreached_.push_back({std::move(end), requested_at});
  }

  /// `has_reached(end)` says whether the reader has got as far as that.
  void advance(const auto& has_reached) {
    const auto newest = std::find_if(unreached_.rbegin(), unreached_.rend(),
                                     [&](const TimedEnd& each) { return has_reached(each.end); });
    if (newest == unreached_.rend()) return;
    read_watermark_ = newest->requested_at;
    unreached_.erase(unreached_.begin(), newest.base());
  }

  /// Empty until the reader has reached some end offset.
  [[nodiscard]] std::optional<Now> read_watermark() const { return read_watermark_; }

 private:
  struct TimedEnd {
    End end;
    Now requested_at;
  };

  std::deque<TimedEnd> unreached_;
  std::optional<Now> read_watermark_;
};

}  // namespace tarry::core
