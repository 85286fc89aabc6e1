#pragma once

#include <optional>
#include <span>

#include "plots/chart.hpp"
#include "props/history/history.hpp"

// The y axis of the plots that show lateness. Its scale is linear around zero and logarithmic beyond a
// millisecond, so that early records, milliseconds and minutes all fit in one picture.
namespace tarry::plots {

/// The y coordinate for a lateness.
double lateness_to_y(props::Duration lateness);

/// Sets up the y axis to cover the `sorted` values, and the x axis to cover `x_range`. If there is a `bound`
/// on lateness, draws it as a dashed line. Each series in `lost` is drawn above the scale, whatever its y.
void add_lateness_axis(Chart& chart, std::span<const props::Duration> sorted,
                       std::optional<props::Duration> bound, Range x_range, std::vector<Series> lost = {});

}  // namespace tarry::plots
