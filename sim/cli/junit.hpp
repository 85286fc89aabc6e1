#pragma once

#include <span>
#include <string>

#include "sim/run/result.hpp"

namespace tarry::sim {

/// Returns the JUnit XML report for `tarry-sim run --junit`, with one test case for each run.
///
/// The report is well-formed whatever text the results contain. A control character other than a line feed
/// becomes "?". Other text that XML cannot carry, such as a byte that is not UTF-8, becomes U+FFFD.
std::string to_junit(std::span<const Result> results);

}  // namespace tarry::sim
