#pragma once

#include <map>
#include <string>

#include "tarry/stats.hpp"

namespace tarry::program {

using StatsByRoute = std::map<std::string, Stats>;

/// The body of /metrics: every `tarry_*` metric in Prometheus's text format, with each route's name as a
/// label.
std::string format_metrics(const StatsByRoute& routes);

}  // namespace tarry::program
