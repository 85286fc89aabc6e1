#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tarry::sim::protocol {

/// The codec of a record batch. The values are those in the batch's attributes.
enum class Compression : std::uint8_t { none, gzip, snappy, lz4, zstd };

inline constexpr std::size_t max_decompressed_bytes = std::size_t{256} << 20U;

/// Decompresses the records of a batch, as any client writes them. Throws MalformedMessage if the bytes
/// are invalid, the codec is unknown, or the result would exceed `max_decompressed_bytes`.
std::string decompress(Compression compression, std::string_view bytes);

}  // namespace tarry::sim::protocol
