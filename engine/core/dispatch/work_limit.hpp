#pragma once

#include <algorithm>
#include <cstddef>

namespace tarry::core {

/// Limits one kind of work in a transaction, such as its sends, so that the transaction fits in its timeout.
class WorkLimit {
 public:
  /// Only a timeout takes the limit below `modest`. It can take it down to 1.
  WorkLimit(std::size_t modest, std::size_t largest) : modest_{modest}, largest_{largest}, limit_{largest} {}

  [[nodiscard]] std::size_t value() const { return limit_; }
  [[nodiscard]] bool is_reduced() const { return limit_ < largest_; }

  /// `work` is how much the transaction had. For `headroom`, see CommitFinished.
  void on_commit_result(std::size_t work, bool stored, double headroom) {
    // Two thirds of what would just have fitted, to allow for a slower moment.
    const auto fitting = static_cast<std::size_t>(static_cast<double>(work) * headroom * 2 / 3);
    if (stored) {
      // It always grows a little, because on a slow link even the smallest transaction has little headroom.
      // It at most doubles, because a broker answers at once and throttles only the requests that follow.
      limit_ = std::min({std::max(fitting, limit_ + (limit_ / 8) + 1), 2 * limit_, largest_});
    } else if (work > 0 && headroom < 1) {
      limit_ = std::clamp<std::size_t>(std::clamp(fitting, work / 16, work / 2), 1, limit_);
    } else if (work > 0) {
      limit_ = std::min(std::max({work / 2, limit_ / 4, modest_}), limit_);
    }
  }

 private:
  std::size_t modest_;
  std::size_t largest_;
  std::size_t limit_;
};

}  // namespace tarry::core
