#pragma once

#include <string>
#include <vector>

namespace tarry::sim {

/// A value of `kind` in a `[[fault]]` table, and the keys that such a table takes besides `at`.
struct FaultKind {
  std::string name;
  std::vector<std::string> required_keys;
  std::vector<std::string> optional_keys;
};

const std::vector<FaultKind>& fault_kinds();

/// `name` must be the name of one of the `fault_kinds`.
const FaultKind& find_fault_kind(const std::string& name);

}  // namespace tarry::sim
