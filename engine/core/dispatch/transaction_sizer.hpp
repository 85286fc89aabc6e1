#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "engine/core/dispatch/send.hpp"

namespace tarry::core {

/// Decides how many sends go into each transaction of an exactly-once route.
///
/// An ordinary transaction takes all the records that are due, up to a limit. One failing record aborts its
/// whole transaction, so a record that is likely to fail (an isolated send) gets a transaction to itself.
/// While both kinds of record are waiting, the two kinds of transaction alternate.
class TransactionSizer {
 public:
  [[nodiscard]] bool empty() const { return sends_ == 0; }
  [[nodiscard]] bool full() const { return sends_ >= limit_ || (sends_ > 0 && isolated_); }
  /// Whether it is the turn of an isolated send, if one is waiting.
  [[nodiscard]] bool prefers_isolated_send() const { return empty() && !isolated_; }

  void add(const Send& send) {
    ++sends_;
    isolated_ = send.isolated;
  }
  void begin_commit() { committing_sends_ = std::exchange(sends_, 0); }

  /// A failed transaction may have been too large for its timeout, so the limit shrinks. It grows back after
  /// a success.
  void on_commit_result(bool stored) {
    if (isolated_ || committing_sends_ == 0) return;
    limit_ = stored ? std::min(4 * limit_, largest) : std::max({committing_sends_ / 2, limit_ / 4, smallest});
  }

 private:
  static constexpr std::size_t smallest = 256;
  /// Leaves room in the buffers to fetch the next transaction's records while this one commits.
  static constexpr std::size_t largest = 16'384;

  std::size_t sends_ = 0;
  std::size_t committing_sends_ = 0;
  std::size_t limit_ = largest;
  bool isolated_ = false;  ///< Whether the most recent send was isolated.
};

}  // namespace tarry::core
