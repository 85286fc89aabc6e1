#pragma once

#include <cstdint>
#include <optional>

#include "props/history/history.hpp"
#include "sim/base/random.hpp"
#include "sim/base/record.hpp"
#include "sim/scenario/scenario.hpp"

// Makes the key, value and headers of a workload's records, and recognises those records wherever they
// arrive.
namespace tarry::sim {

/// The workload's record number `index`. The id is written as "#17;" at the start of the value, and the rest
/// of the value does not compress. If the value is too short, or comes from a traffic capture, the id goes in
/// the header `sim-id` instead.
Record make_record(const Workload& workload, std::int64_t index, props::RecordId id, Random& random);

/// The id that `make_record` wrote into the record. Empty if the record has none.
std::optional<props::RecordId> id_of(const Record& record);

/// Hashes the key, the value and the headers, so that the checks can tell whether a record arrived unchanged.
/// The headers that Tarry adds are left out.
props::Fingerprint fingerprint_of(const Record& record);

}  // namespace tarry::sim
