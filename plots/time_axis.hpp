#pragma once

#include "plots/chart.hpp"
#include "props/evidence.hpp"

namespace tarry::plots {

inline double in_seconds(props::Instant time) { return std::chrono::duration<double>{time}.count(); }

/// From the start to the last event.
Point whole_run(const props::Evidence& evidence);

/// Shades and names the faults within the range, and their windows.
void add_faults(Chart& chart, const props::Evidence& evidence, Point range);

}  // namespace tarry::plots
