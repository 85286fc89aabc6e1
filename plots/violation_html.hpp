#pragma once

#include <span>
#include <string>

#include "props/checks/history_index.hpp"

// The parts of a run's report that explain a violation, by showing what happened to the records involved.
namespace tarry::plots {

/// An HTML table of one record's events in order of time, together with the faults of that period. The middle
/// rows of a long table are left out.
std::string timeline_table(const props::RecordHistory& record, const props::HistoryIndex& index);

/// An inline SVG picture of an order violation. In `chain`, each record must precede the next, but the last
/// was delivered before the first. The chain must not be empty.
std::string order_cycle_svg(std::span<const props::RecordHistory* const> chain);

}  // namespace tarry::plots
