#pragma once

#include "props/history/history.hpp"
#include "sim/base/digest.hpp"

namespace tarry::sim {

/// Adds every field of every event to the digest.
void add_to_digest(Digest& digest, const props::History& history);

}  // namespace tarry::sim
