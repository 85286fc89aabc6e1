#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "props/checks/history_index.hpp"

// Collects what happened to one record, and who did it. timeline_html.hpp draws the result.
namespace tarry::plots {

/// Someone who has a lane in a timeline.
struct Lane {
  enum class Kind : std::uint8_t {
    producer,
    instance,
    broker,
    target
  };  ///< In the order in which they are drawn.

  Kind kind;
  int number = 0;  ///< Zero if there is only one, or it is not known which.

  auto operator<=>(const Lane&) const = default;
};

struct TimelineStep {
  std::string what;
  std::optional<Lane> from{};  ///< Who did it, or whom it befell.
  std::optional<Lane> to{};    ///< Set for a request or an answer.
  bool is_trouble = false;
};

using Timeline = std::multimap<props::Instant, TimelineStep>;

/// The record's own events, with the faults and the changes of owner from its production to its end.
Timeline timeline_of(const props::RecordHistory& record, const props::HistoryIndex& index);

}  // namespace tarry::plots
