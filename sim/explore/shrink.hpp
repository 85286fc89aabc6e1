#pragma once

#include <cstddef>

#include "sim/explore/failure.hpp"

namespace tarry::sim {

/// Simplifies the scenario for as long as the same check fails, until nothing helps or `time_limit` of real
/// time is up. Every improvement is saved to `failure.file`. Unless time runs out, the result does not
/// depend on `jobs`.
void shrink(Failure& failure, std::size_t jobs, Duration time_limit);

}  // namespace tarry::sim
