#pragma once

#include <cstddef>

#include "sim/explore/failure.hpp"

namespace tarry::sim {

/// Shrinks `failure.scenario`: runs its simplifications (see simplify.hpp), `jobs` at a time, and keeps each
/// one that still fails the same check. It stops when none does, or after `time_limit` of real time.
///
/// Every successful step is saved to `failure.file`. Unless time runs out, the result does not depend on
/// `jobs`. A failure of determinism is left as it is, because it may not happen again.
void shrink(Failure& failure, std::size_t jobs, Duration time_limit);

}  // namespace tarry::sim
