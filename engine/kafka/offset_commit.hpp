#pragma once

#include <string>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/handles.hpp"

// Translates commits between the route state machine and librdkafka, for both the consumer and transactions.
namespace tarry::kafka {

/// The lists that librdkafka needs in order to commit: each partition's offset and encoded commit metadata.
/// Each list is small enough for one request.
std::vector<PartitionList> to_offset_lists(const std::string& topic, const core::Commit& commit);

/// What a commit's error code means to the route state machine.
core::CommitOutcome commit_outcome(rd_kafka_resp_err_t error);

}  // namespace tarry::kafka
