#pragma once

// The mutants show that the checks find a bug from outside the engine. An assertion could find it first and
// so hide a gap in the checks. This header is therefore forced into each mutant's sources, to turn the
// assertions off.

#include "engine/base/assert.hpp"

#undef TARRY_ASSERT
#define TARRY_ASSERT(condition) static_cast<void>(0)
