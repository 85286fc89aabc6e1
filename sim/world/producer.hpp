#pragma once

#include "props/history.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Plays a workload through a librdkafka producer in the calling fiber's process, and returns when every
/// record is acknowledged. The records get ids from `first_id` on, and a `produced` line each.
void play_workload(const Workload& workload, const Properties& properties, props::RecordId first_id,
                   props::History& history);

}  // namespace tarry::sim
