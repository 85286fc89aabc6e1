#pragma once

#include <string>
#include <vector>

namespace tarry::sim {

/// The syntax of one kind of `[[fault]]` table: its `kind`, and the keys that it takes besides `at`. The
/// parser, the printer and the scenario generator all use it. sim/faults implements the faults.
struct FaultKind {
  std::string name;
  std::vector<std::string> required_keys;
  std::vector<std::string> optional_keys;
};

/// Every kind of fault. The generator draws kinds and keys in this order, so a change of order changes the
/// scenario that a seed generates.
const std::vector<FaultKind>& fault_kinds();

/// What the `request` of a `delay-request` may be.
const std::vector<std::string>& delayable_requests();

/// `name` must be the name of one of the `fault_kinds`.
const FaultKind& find_fault_kind(const std::string& name);

}  // namespace tarry::sim
