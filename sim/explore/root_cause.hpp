#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/explore/failure.hpp"

// Which faults a failure needs, and how exactly they must be timed.
namespace tarry::sim {

/// Runs the failure's scenario again without each fault, and then with each needed fault moved earlier and
/// later. Sets `failure.fault_roles`. If `time_limit` runs out, the windows may be wider than they say, and
/// there are no roles at all unless each fault's removal was tried.
void find_root_cause(Failure& failure, std::size_t jobs, Duration time_limit);

/// The kinds of the faults that the failure needs.
std::set<std::string> needed_kinds(const Failure& failure);

/// One paragraph for each fault. Empty if the root cause was not found.
std::vector<std::string> explain_root_cause(const Failure& failure);

/// Such as "crash of instance 2 at 20s". If that fits another fault too, the fault's number is added.
std::string describe_fault(std::span<const Fault> faults, std::size_t index);

}  // namespace tarry::sim
