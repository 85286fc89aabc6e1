#pragma once

#include <string>

#include "sim/faults/active_fault.hpp"

// Finds the code for each kind of fault. registry.cpp lists the kinds, and kinds/ has one file for each.
namespace tarry::sim {

/// Injects the fault. For a LiveTestbed, its kind must be one that `can_inject_live`.
void inject(ActiveFault& fault, Testbed& testbed);

/// False if the kind needs something that only a simulation has, such as control of the network.
bool can_inject_live(const std::string& kind);

}  // namespace tarry::sim
