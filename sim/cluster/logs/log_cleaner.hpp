#pragma once

#include "sim/cluster/logs/logs.hpp"

namespace tarry::sim {

/// Starts the fiber that applies each topic's retention and compaction, every few seconds.
void start_log_cleaner(Logs& logs);

}  // namespace tarry::sim
