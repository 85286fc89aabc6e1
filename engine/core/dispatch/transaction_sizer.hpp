#pragma once

#include <cstddef>
#include <utility>

#include "engine/core/dispatch/send.hpp"
#include "engine/core/dispatch/work_limit.hpp"

namespace tarry::core {

/// Decides how many sends go into each transaction of an exactly-once route, and to how many store partitions
/// a transaction of a schedule route writes.
///
/// An ordinary transaction takes all the records that are due, up to a limit. One failing record aborts its
/// whole transaction, so a record that is likely to fail (an isolated send) gets a transaction to itself.
/// While both kinds of record are waiting, the two kinds of transaction alternate.
class TransactionSizer {
 public:
  [[nodiscard]] bool empty() const { return sends_ == 0; }
  [[nodiscard]] bool full() const { return sends_ >= send_limit_.value() || (sends_ > 0 && isolated_); }
  /// Whether it is the turn of an isolated send, if one is waiting.
  [[nodiscard]] bool prefers_isolated_send() const { return empty() && !isolated_; }

  void add(const Send& send) {
    ++sends_;
    isolated_ = send.isolated;
  }
  /// Each store partition costs a request, however little is written to it.
  [[nodiscard]] bool has_room_for_store_partition() const {
    return store_partitions_ < store_partition_limit_.value();
  }
  void add_store_partition() { ++store_partitions_; }
  void begin_commit() { committing_sends_ = std::exchange(sends_, 0); }

  void on_commit_result(bool stored, double headroom) {
    if (!isolated_) send_limit_.on_commit_result(committing_sends_, stored, headroom);
    store_partition_limit_.on_commit_result(std::exchange(store_partitions_, 0), stored, headroom);
  }

 private:
  /// Leaves room in the buffers to fetch the next transaction's records while this one commits.
  static constexpr std::size_t largest = 16'384;

  std::size_t sends_ = 0;
  std::size_t committing_sends_ = 0;
  std::size_t store_partitions_ = 0;
  WorkLimit send_limit_{256, largest};
  WorkLimit store_partition_limit_{largest, largest};
  bool isolated_ = false;  ///< Whether the most recent send was isolated.
};

}  // namespace tarry::core
