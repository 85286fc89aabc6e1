#pragma once

#include <span>
#include <string>

#include "props/checks/history_index.hpp"

// The records behind a violation, as HTML.
namespace tarry::plots {

/// All that the brokers saw of one record, by whom and when, among the faults of that time.
std::string story_table(const props::RecordHistory& journey, const props::HistoryIndex& evidence);

/// Each must precede the next, and the last was delivered before the first.
std::string cycle_picture(std::span<const props::RecordHistory* const> chain);

}  // namespace tarry::plots
