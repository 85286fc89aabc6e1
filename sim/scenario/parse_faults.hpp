#pragma once

#include <vector>

#include "engine/config/reader.hpp"
#include "sim/scenario/scenario.hpp"

// The part of the scenario parser that reads faults. Only sim/scenario may include this header.
namespace tarry::sim {

/// Reads the `[[fault]]` tables, and returns the faults in order of time. Each fault is validated against the
/// instances and partitions that exist at its time. `scenario` must already have its instances, brokers,
/// routes and topics. Throws ConfigError.
std::vector<Fault> read_faults(const config::Reader& root, const Scenario& scenario);

}  // namespace tarry::sim
