#pragma once

#include <cstdint>

namespace tarry::props {

/// The number that the simulator gave a record, unique within a run. It is not the engine's record id.
enum class RecordId : std::uint64_t {};

}  // namespace tarry::props
