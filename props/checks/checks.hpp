#pragma once

#include <concepts>
#include <cstddef>
#include <string>

#include "props/evidence.hpp"

// One file for each check. docs/guarantees.md states them.
namespace tarry::props {

/// Counts a check's violations, and keeps the description of the earliest.
struct Findings {
  std::size_t count = 0;
  std::string example;
  Instant example_time = never;
  /// Those of the example. Of several, each must precede the next, and the last was delivered before the
  /// first.
  std::vector<const Journey*> journeys{};

  void add(Instant time, const Journey* journey, std::invocable auto describe) {
    if (count++ > 0 && time >= example_time) return;
    example_time = time;
    journeys.assign(journey != nullptr ? 1 : 0, journey);
    example = describe();
  }
};

Findings check_loss(const Evidence& evidence);
Findings check_early(const Evidence& evidence);
Findings check_late(const Evidence& evidence);
Findings check_order(const Evidence& evidence);
Findings check_duplicate(const Evidence& evidence);
Findings check_cancel(const Evidence& evidence);
Findings check_integrity(const Evidence& evidence);
Findings check_give_up(const Evidence& evidence);
Findings check_buffered(const Evidence& evidence);
Findings check_exit(const Evidence& evidence);

/// Not finished and not lost: still uncommitted, behind a fault that never heals, or unreadable on a route
/// that blocks.
bool is_held(const Journey& journey, const Evidence& evidence);

/// For a delivered record.
bool is_early(const Journey& journey, const Evidence& evidence);

enum class Punctuality : std::uint8_t { on_time, excused, late };

/// For a delivered record.
Punctuality punctuality(const Journey& journey, const Evidence& evidence);
inline Duration lateness(const Journey& journey) { return journey.first_delivery().t - journey.ready; }

}  // namespace tarry::props
