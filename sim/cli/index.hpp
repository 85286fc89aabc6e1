#pragma once

#include <string>
#include <vector>

#include "sim/run/result.hpp"

namespace tarry::sim {

/// A page for the folder that holds these runs' folders. Those that did not pass come first.
std::string to_index(std::vector<Result> results);

}  // namespace tarry::sim
