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
/// Dead letters share transactions only with each other, so that neither the target nor the dead-letter topic
/// can keep records from the other. The kinds that have records waiting take turns.
class TransactionSizer {
 public:
  [[nodiscard]] bool empty() const { return sends_ == 0; }
  [[nodiscard]] bool full() const {
    return sends_ >= send_limit_.value() || (sends_ > 0 && kind_ == SendKind::isolated);
  }
  /// The kind of the open transaction, or of the last one if this one is empty.
  [[nodiscard]] SendKind kind() const { return kind_; }

  void add(const Send& send) {
    sends_ += 1 + (send.record->content_size() / bytes_per_extra_send);
    kind_ = kind_of(send);
  }
  /// Each store partition costs a request, however little is written to it.
  [[nodiscard]] bool has_room_for_store_partition() const {
    return store_partitions_ < store_partition_limit_.value();
  }
  void add_store_partition() { ++store_partitions_; }
  void begin_commit() { committing_sends_ = std::exchange(sends_, 0); }

  void on_commit_result(bool stored, double headroom) {
    // That a small transaction has fitted says nothing about a full one.
    const bool tried_the_limit = !stored || 2 * committing_sends_ > send_limit_.value();
    if (kind_ != SendKind::isolated && tried_the_limit)
      send_limit_.on_commit_result(committing_sends_, stored, headroom);
    store_partition_limit_.on_commit_result(std::exchange(store_partitions_, 0), stored, headroom);
  }

 private:
  /// Leaves room in the buffers to fetch the next transaction's records while this one commits.
  static constexpr std::size_t largest = 16'384;
  /// A large record counts as several sends. Under a quota, the bytes of an aborted transaction are charged
  /// too.
  static constexpr std::size_t bytes_per_extra_send = 1024;

  std::size_t sends_ = 0;
  std::size_t committing_sends_ = 0;
  std::size_t store_partitions_ = 0;
  WorkLimit send_limit_{256, largest};
  WorkLimit store_partition_limit_{largest, largest};
  SendKind kind_ = SendKind::isolated;
};

}  // namespace tarry::core
