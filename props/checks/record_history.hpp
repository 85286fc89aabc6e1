#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "props/checks/excuses/doubt.hpp"
#include "props/checks/excuses/obstacle.hpp"
#include "props/history/spec.hpp"

namespace tarry::props {

/// Everything that happened to one record on one route. A record that two routes read has two of these.
///
/// HistoryIndex builds them. They point into the history, the spec and the index, and must not outlive any of
/// the three. The time of something that did not happen is `never`.
struct RecordHistory {
  const Route* route = nullptr;
  const Produced* produced = nullptr;
  absl::InlinedVector<const Delivered*, 2>
      deliveries{};  ///< Includes dead letters. In the order of the history.
  Instant due{};     ///< For an unreadable record, the time at which it was sent.
  /// The ready time: the latest of the due time, the source's acknowledgement, and the ready time of any
  /// record that must precede this one.
  Instant ready{};
  /// When the committed offset first passed the record. On a schedule route, the time of its Released event.
  Instant committed = never;
  Instant dropped = never;
  /// When the record was last fetched before it was finished. A live run does not see fetches.
  Instant fetched = never;
  Instant cancelled = never;  ///< When the first cancel or replacement of the record was acknowledged.
  /// Only set on a schedule route. The route must have read everything that the source acknowledged by this
  /// time before it sends the record. A cancel that is acknowledged by then must therefore take effect.
  Instant cancel_deadline = never;
  // An operator's first command of each kind about the record. A drop counts as a skip.
  const CommandRecorded* skip = nullptr;
  const CommandRecorded* cancel = nullptr;
  const CommandRecorded* fire = nullptr;  ///< Only if that made the record due sooner.
  /// The end of the last pause between the record's ready time and its end. The ready time if there was none.
  Instant resumed{};
  const Deleted* deletion = nullptr;  ///< Set if the brokers removed the record from the source.
  /// The end of the record's incarnation of the source: when the topic was next deleted. Records of different
  /// incarnations are in no order, and their offsets say nothing about each other.
  Instant source_deleted = never;
  /// False if the source was deleted before the route had finished the record or put it in its store.
  bool is_owed = true;
  Excuse excuse{};
  /// What explains each repeat, in order. It stops at the first repeat that nothing explains.
  std::vector<const Doubt*> doubts{};
  /// When a delivery first fell into doubt. Only set if the record was skipped, or a repeat has failed.
  Instant in_doubt_since = never;

  /// Whether the record reached the target or the dead-letter topic.
  [[nodiscard]] bool arrived() const { return !deliveries.empty(); }
  /// How many deliveries the record should have. Any further one is a repeat.
  [[nodiscard]] std::size_t outputs() const {
    if (arrived() && first_delivery().dead_letter) return 1;
    return route->only_consumes ? 0 : produced->outputs.value_or(1);
  }
  [[nodiscard]] std::span<const Delivered* const> repeats() const {
    return std::span{deliveries}.subspan(std::min(outputs(), deliveries.size()));
  }
  /// When the last of the record's outputs arrived, or the record was dropped. A record that should have no
  /// output is finished as soon as the route can read it.
  [[nodiscard]] Instant finished() const {
    const std::size_t count = outputs();
    if (count == 0) return std::max(due, produced->t);
    return std::min(count <= deliveries.size() ? deliveries[count - 1]->t : never, dropped);
  }
  /// Whether the record reached the target, without having been dead-lettered or dropped before.
  [[nodiscard]] bool delivered() const {
    return arrived() && !first_delivery().dead_letter && first_delivery().t <= dropped;
  }
  /// Whether the record is on a schedule route, and has no due time that the route can read.
  [[nodiscard]] bool unreadable() const { return route->scheduled && !produced->due; }
  /// Whether a schedule route must keep this record in order with others. A record that was
  /// acknowledged after its own cancel deadline is exempt, because records that are due later may have left
  /// already.
  [[nodiscard]] bool is_ordered() const {
    return (produced->key || route->ordering == Ordering::partition) && !unreadable() &&
           produced->t <= cancel_deadline && cancelled == never && fire == nullptr;
  }
  [[nodiscard]] bool cancelled_by_operator() const { return cancel != nullptr && cancel->t == cancelled; }
  /// The first delivery or dead letter. The record must have arrived.
  [[nodiscard]] const Delivered& first_delivery() const { return *deliveries.front(); }
  /// The first dead letter, or null if there is none.
  [[nodiscard]] const Delivered* dead_letter() const;
};

/// A partition of one incarnation of the source.
inline std::pair<std::int32_t, Instant> log_of(const RecordHistory& record) {
  return {record.produced->partition, record.source_deleted};
}

/// Identifies the records that a route sends one after another: a partition, a key and an offset. Only the
/// parts that the route's ordering needs are set, and a record that is in no order has a queue to itself.
using OrderedQueue = std::tuple<std::int32_t, std::string_view, std::optional<std::int64_t>>;
OrderedQueue queue_of(const RecordHistory& record);

// The text from which the checks build their examples.

/// For example `record 17 (key "key-17", delayed/3/0)`.
std::string format_record(const RecordHistory& record);
/// The text of `format_record`, followed by when the record was produced, due, delivered and committed.
std::string format_timeline(const RecordHistory& record);
/// For example `30.000000 s`.
std::string format_instant(Instant time);
/// For example `20.000 ms`.
std::string format_milliseconds(Duration length);

}  // namespace tarry::props
