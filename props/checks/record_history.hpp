#pragma once

#include <string>
#include <vector>

#include "props/history/spec.hpp"

namespace tarry::props {

class FaultWindows;

/// All that happened to one record on one route. It points into the history and the contract.
struct RecordHistory {
  const Route* route = nullptr;
  const Produced* produced = nullptr;
  std::vector<const Delivered*> deliveries{};  ///< Dead letters too, in the order of the history.
  Instant due{};
  /// The latest of its due time, its acknowledgement, and the ready time of a record that must precede it.
  Instant ready{};
  /// When the committed offset first passed it, or on a schedule route when it was released.
  Instant committed = never;
  Instant dropped = never;
  Instant cancelled = never;
  /// On a schedule route, what is acknowledged by this time must be heeded before the record goes.
  Instant cancel_deadline = never;
  const FaultWindows* windows = nullptr;  ///< Those that its route and its key have.

  /// Its first outcome was a delivery to the target.
  [[nodiscard]] bool delivered() const {
    return arrived() && !first_delivery().dead_letter && first_delivery().t <= dropped;
  }
  /// It has no due time that its route can read.
  [[nodiscard]] bool unreadable() const { return route->scheduled && !produced->due; }
  /// It has a place in the order of a schedule route.
  [[nodiscard]] bool is_ordered() const {
    return produced->key && !unreadable() && produced->t <= cancel_deadline && cancelled == never;
  }
  /// It reached the target or the dead-letter topic.
  [[nodiscard]] bool arrived() const { return !deliveries.empty(); }
  [[nodiscard]] const Delivered& first_delivery() const { return *deliveries.front(); }
  /// The first, or null.
  [[nodiscard]] const Delivered* dead_letter() const;
};

/// Whether the fault can fail this very record.
bool affects(const Fault& fault, const RecordHistory& journey);
/// Whether it can make this record wait, if only behind another.
bool can_delay(const Fault& fault, const RecordHistory& journey);

/// `record 17 (key "key-17", delayed/3/0)`
std::string format_record(const RecordHistory& journey);
/// Its name, and then what happened to it when.
std::string format_timeline(const RecordHistory& journey);

std::string format_instant(Instant time);
std::string format_milliseconds(Duration length);

}  // namespace tarry::props
