#pragma once

#include <vector>

#include "sim/explore/corpus.hpp"
#include "sim/explore/generate_faults.hpp"

namespace tarry::sim {

/// Varies the faults of a corpus entry, by one to three steps. A step moves a fault onto an event of the
/// entry's run, adds a fault at such an event, removes one, or splices in some of the faults of `other`.
///
/// The faults are in order of time, but may not fit the scenario. Call it only inside `draw::with_seed`.
std::vector<Fault> mutate_faults(const CorpusEntry& parent, const Scenario& other,
                                 const FaultOptions& options);

}  // namespace tarry::sim
