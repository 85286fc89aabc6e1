#pragma once

#include <span>
#include <string>

#include "sim/run/result.hpp"

namespace tarry::sim {

/// JUnit XML, with a test case for each run.
std::string to_junit(std::span<const Result> results);

}  // namespace tarry::sim
