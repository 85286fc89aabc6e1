#pragma once

#include <string>

#include "props/checks/history_index.hpp"

namespace tarry::plots {

/// One record's timeline as an HTML table, with time running downwards. It has a lane for each instance and
/// each of the `brokers`, and an arrow for each request. A large run's idle lanes are left out, and so are
/// the middle rows of a long timeline.
std::string timeline_table(const props::RecordHistory& record, const props::HistoryIndex& index, int brokers);

}  // namespace tarry::plots
