#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "props/history/history.hpp"
#include "sim/base/random.hpp"
#include "sim/base/record.hpp"
#include "sim/scenario/scenario.hpp"

// Makes the key, value and headers of a workload's records, and recognises those records wherever they
// arrive.
namespace tarry::sim {

/// What a value consists of if its workload has no template. Most programs decode a value as text.
enum class Content : std::uint8_t { bytes, text };

/// The workload's record number `index`. A value of bytes begins with the id, as "#17;". Text has the id as a
/// token, "tarry0000017", which is still recognised inside other text. The rest of the value is filled up to
/// its size. If the id is in neither the value nor a header, it is added as the header `sim-id`.
Record make_record(const Workload& workload, std::int64_t index, props::RecordId id, Random& random,
                   Content content = Content::bytes);

/// The ids that `make_record` wrote, wherever they are in this record now. Each is listed once. An output has
/// several if it combines records.
std::vector<props::RecordId> ids_in(const Record& record);
/// The first of them.
std::optional<props::RecordId> id_of(const Record& record);

/// The workloads take consecutive ranges of ids, in the scenario's order. Null if the id is beyond them all.
const Workload* workload_of(props::RecordId id, const Scenario& scenario);

/// Hashes the key, the value and the headers, so that the checks can tell whether a record arrived unchanged.
/// The headers that Tarry adds are left out.
props::Fingerprint fingerprint_of(const Record& record);

/// A value that begins with this text belongs to that record.
std::string id_mark(props::RecordId id);

}  // namespace tarry::sim
