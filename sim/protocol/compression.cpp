#include "sim/protocol/compression.hpp"

#include <lz4frame.h>
#include <snappy.h>

#include <array>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <memory>

#include "sim/protocol/codec.hpp"

namespace tarry::sim::protocol {
namespace {

namespace io = boost::iostreams;

[[noreturn]] void fail() { throw MalformedMessage{"a record batch cannot be decompressed"}; }

using Chunk = std::array<char, 16'384>;

void append(std::string& decompressed, std::string_view more) {
  if (decompressed.size() + more.size() > max_decompressed_bytes) fail();
  decompressed += more;
}

template <typename Filter>
std::string from_boost_filter(std::string_view bytes) {
  io::filtering_istreambuf in;
  in.push(Filter{});
  in.push(io::array_source{bytes.data(), bytes.size()});
  std::string decompressed;
  try {
    Chunk chunk{};
    while (const std::streamsize size = in.sgetn(chunk.data(), chunk.size()))
      append(decompressed, {chunk.data(), static_cast<std::size_t>(size)});
  } catch (const std::ios_base::failure&) {
    fail();
  }
  return decompressed;
}

std::string from_snappy_block(std::string_view bytes) {
  std::string decompressed;
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(bytes.data(), bytes.size(), &size) || size > max_decompressed_bytes)
    fail();
  // Validate first, because `Uncompress` allocates whatever size the bytes claim.
  if (!snappy::IsValidCompressedBuffer(bytes.data(), bytes.size()) ||
      !snappy::Uncompress(bytes.data(), bytes.size(), &decompressed))
    fail();
  return decompressed;
}

/// librdkafka writes one block. Java's client writes a header, and then blocks that each have a length.
std::string from_snappy(std::string_view bytes) {
  constexpr std::string_view java_magic{"\x82SNAPPY\0", 8};
  if (!bytes.starts_with(java_magic)) return from_snappy_block(bytes);
  Decoder in{bytes.substr(java_magic.size())};
  in.skip<std::int32_t, std::int32_t>();  // The format's version, and the oldest compatible one.
  std::string decompressed;
  while (!in.rest().empty()) append(decompressed, from_snappy_block(in.bytes()));
  return decompressed;
}

std::string from_lz4(std::string_view bytes) {
  LZ4F_dctx* raw = nullptr;
  LZ4F_createDecompressionContext(&raw, LZ4F_VERSION);
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context{
      raw, LZ4F_freeDecompressionContext};
  std::string decompressed;
  for (std::size_t still_expected = 1; still_expected != 0;) {
    Chunk chunk{};
    std::size_t written = chunk.size();
    std::size_t read = bytes.size();
    still_expected = LZ4F_decompress(raw, chunk.data(), &written, bytes.data(), &read, nullptr);
    if (LZ4F_isError(still_expected) != 0 || read + written == 0) fail();
    append(decompressed, {chunk.data(), written});
    bytes.remove_prefix(read);
  }
  return decompressed;
}

}  // namespace

std::string decompress(Compression compression, std::string_view bytes) {
  switch (compression) {
    case Compression::none:
      return std::string{bytes};
    case Compression::gzip:
      return from_boost_filter<io::gzip_decompressor>(bytes);
    case Compression::snappy:
      return from_snappy(bytes);
    case Compression::lz4:
      return from_lz4(bytes);
    case Compression::zstd:
      return from_boost_filter<io::zstd_decompressor>(bytes);
  }
  fail();
}

}  // namespace tarry::sim::protocol
