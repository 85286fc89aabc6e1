#pragma once

#include "plots/chart.hpp"
#include "props/checks/history_index.hpp"

namespace tarry::plots {

inline double in_seconds(props::Instant time) { return std::chrono::duration<double>{time}.count(); }

/// From the start to the last event.
Point whole_run(const props::HistoryIndex& evidence);

/// Shades and names the faults within the range, and their windows.
void add_faults(Chart& chart, const props::HistoryIndex& evidence, Point range);

}  // namespace tarry::plots
