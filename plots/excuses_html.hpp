#pragma once

#include <string>

#include "props/checks/history_index.hpp"

namespace tarry::plots {

/// The report's section on excuses: each event that excused a late record or explained a repeat, and how many
/// of them. Empty if the run needed no excuse.
std::string excuses_section(const props::HistoryIndex& index);

}  // namespace tarry::plots
