#pragma once

#include <optional>
#include <string>

#include "engine/core/record.hpp"
#include "props/history.hpp"
#include "sim/scenario/scenario.hpp"

// How the simulator makes a record, and knows it again wherever it turns up.
namespace tarry::sim {

/// The workload's record number `index`. Its id starts its value, as "#17;", or is in a header if it cannot.
core::Record make_record(const Workload& workload, std::int64_t index, props::RecordId id, Random& random);

std::optional<props::RecordId> id_of(const core::Record& record);
props::Fingerprint fingerprint_of(const core::Record& record);
/// The last tarry-source header.
std::optional<std::string> source_of(const core::Record& record);

}  // namespace tarry::sim
