#pragma once

#include <string>
#include <vector>

#include "props/checks/history_index.hpp"
#include "sim/run/result.hpp"

// From a history to a verdict. A run and `tarry-sim check` both come this way, and use nothing but the
// history and its spec.
namespace tarry::sim {

/// Sets the result's verdict, violations and statistics. After a failed assertion the history is incomplete,
/// so `assertion` is the only check that is applied. A run that ended with an error gets no verdict.
void judge(const props::HistoryIndex& index, Result& result);

/// The checks to skip if only `chosen` are wanted, where none means all. The checks in `must_fail` are never
/// skipped, so that a negative scenario keeps its meaning. Nor is `assertion`.
std::vector<std::string> checks_other_than(const std::vector<std::string>& chosen,
                                           const std::vector<std::string>& must_fail);

}  // namespace tarry::sim
