#pragma once

#include "sim/explore/generate_faults.hpp"

namespace tarry::sim {

/// Returns a user's scenario with this seed, and with random faults in place of its own. If `kinds` is empty,
/// a subject other than the engine gets only the faults that any correct service must survive.
Scenario vary_faults(const Scenario& base, Seed seed, const std::vector<std::string>& kinds);

/// What `vary_faults` draws from.
FaultOptions options_for_varying(const Scenario& base, const std::vector<std::string>& kinds);

/// Like `vary_faults`, with faults that were drawn already.
Scenario replace_faults(Scenario base, Seed seed, std::vector<Fault> faults,
                        const std::vector<std::string>& kinds);

}  // namespace tarry::sim
