#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tarry::sim::protocol {

/// As in a batch's attributes.
enum class Compression : std::uint8_t { none, gzip, snappy, lz4, zstd };

/// Reads what librdkafka writes. Throws HarnessError.
std::string decompress(Compression compression, std::string_view bytes);

}  // namespace tarry::sim::protocol
