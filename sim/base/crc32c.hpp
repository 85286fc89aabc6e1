#pragma once

#include <cstdint>
#include <string_view>

namespace tarry::sim {

/// The checksum of Kafka's record batches. Every byte on the simulated network goes through it, so it uses
/// the processor's instruction.
std::uint32_t crc32c(std::string_view bytes);

}  // namespace tarry::sim
