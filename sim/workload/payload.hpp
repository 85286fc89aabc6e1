#pragma once

#include <optional>
#include <string>

#include "props/history/history.hpp"
#include "sim/base/record.hpp"
#include "sim/scenario/scenario.hpp"

// How the simulator makes a record, and knows it again wherever it turns up.
namespace tarry::sim {

/// The workload's record number `index`. Its id starts its value, as "#17;", or is in a header if it cannot.
Record make_record(const Workload& workload, std::int64_t index, props::RecordId id, Random& random);

std::optional<props::RecordId> id_of(const Record& record);
props::Fingerprint fingerprint_of(const Record& record);
/// The last tarry-source header.
std::optional<std::string> source_of(const Record& record);
/// What Spring Kafka's dead-letter headers say, in the form of a tarry-source. Nothing if it has none.
std::optional<std::string> origin_of(const Record& dead_letter);

/// The largest partition count, up to `most`, under which a producer with these properties puts the key in
/// that partition. `most` if there is none.
std::int32_t count_that_fits(const Bytes& key, std::int32_t partition, std::int32_t most,
                             const Properties& properties);

}  // namespace tarry::sim
