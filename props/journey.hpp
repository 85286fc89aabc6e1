#pragma once

#include <string>
#include <vector>

#include "props/contract.hpp"

namespace tarry::props {

/// All that happened to one record on one route. It points into the history and the contract.
struct Journey {
  const Route* route = nullptr;
  const Produced* produced = nullptr;
  std::vector<const Delivered*> deliveries{};  ///< In the order of the history.
  Instant due{};
  /// The latest of its due time, its acknowledgement, and the ready time of a record that must precede it.
  Instant ready{};
  /// When the committed offset first passed it.
  Instant committed = never;

  [[nodiscard]] bool delivered() const { return !deliveries.empty(); }
  [[nodiscard]] const Delivered& first_delivery() const { return *deliveries.front(); }
};

/// `record 17 (key "key-17", delayed/3/0)`
std::string name_of(const Journey& journey);
/// Its name, and then what happened to it when.
std::string story_of(const Journey& journey);

std::string format_instant(Instant time);
std::string format_span(Duration length);

}  // namespace tarry::props
