#pragma once

#include "plots/chart.hpp"
#include "props/checks/history_index.hpp"

// The x axis of the plots that show a run over time. Its unit is seconds since the run began.
namespace tarry::plots {

inline double in_seconds(props::Instant time) { return std::chrono::duration<double>{time}.count(); }

/// The range from the start of the run to its last event. It is at least one second long.
Range whole_run(const props::HistoryIndex& index);

/// Shades the faults and the excused periods that lie within `range`, and labels each fault with its kind.
void add_faults(Chart& chart, const props::HistoryIndex& index, Range range);

}  // namespace tarry::plots
