#pragma once

#include <span>

#include "plots/chart.hpp"
#include "props/history/history.hpp"

namespace tarry::plots {

/// Where a lateness goes on the y axis. The scale is linear around zero and logarithmic beyond a
/// millisecond, so that early records, milliseconds and minutes all show in one picture.
double height_of(props::Duration lateness);

/// Sets up that axis for the `sorted` values, and draws the bound across the chart from `left` to `right`.
void add_lateness_axis(Chart& chart, std::span<const props::Duration> sorted,
                       std::optional<props::Duration> bound, double left, double right);

}  // namespace tarry::plots
