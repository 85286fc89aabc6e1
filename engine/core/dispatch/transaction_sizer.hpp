#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "engine/core/dispatch/send.hpp"

namespace tarry::core {

/// What goes into one transaction: all that is due or, in turn with that, one record that must go alone.
/// A record that fails aborts its whole transaction, so one that is likely to has a transaction to itself.
class TransactionSizer {
 public:
  [[nodiscard]] bool empty() const { return sends_ == 0; }
  [[nodiscard]] bool full() const { return sends_ >= limit_ || (sends_ > 0 && trial_); }
  [[nodiscard]] bool wants_trial() const { return empty() && !trial_; }

  void add(const Send& send) {
    ++sends_;
    trial_ = send.isolated;
  }
  void close() { closed_with_ = std::exchange(sends_, 0); }

  /// One that failed may have been too large for its time limit.
  void conclude(bool stored) {
    if (trial_ || closed_with_ == 0) return;
    limit_ = stored ? std::min(4 * limit_, largest) : std::max({closed_with_ / 2, limit_ / 4, smallest});
  }

 private:
  static constexpr std::size_t smallest = 256;
  static constexpr std::size_t largest = 16'384;  ///< Leaves room to gather the next meanwhile.

  std::size_t sends_ = 0;
  std::size_t closed_with_ = 0;
  std::size_t limit_ = largest;
  bool trial_ = false;  ///< The one being gathered, or else the last.
};

}  // namespace tarry::core
