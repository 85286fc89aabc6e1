#pragma once

#include <string>
#include <vector>

#include "sim/scenario/setting.hpp"

namespace tarry::sim {

/// One `--set KEY=V1,V2`.
struct SweepKey {
  std::string path;
  std::vector<std::string> values;
};

using Sweep = std::vector<SweepKey>;

/// Parses the arguments of the `--set` flags. Throws ConfigError.
Sweep read_sweep(const std::vector<std::string>& arguments);

/// Every combination of the values, with the last key changing fastest. An empty sweep has one, which sets
/// nothing.
std::vector<Settings> combinations_of(const Sweep& sweep);

}  // namespace tarry::sim
