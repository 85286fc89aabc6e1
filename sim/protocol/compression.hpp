#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tarry::sim::protocol {

/// The codec of a record batch. The values are those in the batch's attributes.
enum class Compression : std::uint8_t { none, gzip, snappy, lz4, zstd };

/// Decompresses the records of a batch, in the framing that librdkafka writes. Throws HarnessError if the
/// bytes are invalid or the codec is unknown.
std::string decompress(Compression compression, std::string_view bytes);

}  // namespace tarry::sim::protocol
