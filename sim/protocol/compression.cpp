#include "sim/protocol/compression.hpp"

#include <lz4frame.h>
#include <snappy.h>

#include <array>
#include <boost/iostreams/copy.hpp>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <memory>

#include "sim/base/harness_error.hpp"

namespace tarry::sim::protocol {
namespace {

namespace io = boost::iostreams;

[[noreturn]] void fail() {
  throw HarnessError{"a record batch on the simulated wire cannot be decompressed"};
}

template <typename Filter>
std::string from_boost_filter(std::string_view bytes) {
  io::filtering_istreambuf in;
  in.push(Filter{});
  in.push(io::array_source{bytes.data(), bytes.size()});
  std::string decompressed;
  try {
    io::copy(in, io::back_inserter(decompressed));
  } catch (const std::ios_base::failure&) {
    fail();
  }
  return decompressed;
}

std::string from_snappy(std::string_view bytes) {
  std::string decompressed;
  // Validate first, because `Uncompress` allocates whatever size the bytes claim.
  if (!snappy::IsValidCompressedBuffer(bytes.data(), bytes.size()) ||
      !snappy::Uncompress(bytes.data(), bytes.size(), &decompressed))
    fail();
  return decompressed;
}

std::string from_lz4(std::string_view bytes) {
  LZ4F_dctx* raw = nullptr;
  LZ4F_createDecompressionContext(&raw, LZ4F_VERSION);
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context{
      raw, LZ4F_freeDecompressionContext};
  std::string decompressed;
  for (std::size_t still_expected = 1; still_expected != 0;) {
    std::array<char, 16'384> chunk{};
    std::size_t written = chunk.size();
    std::size_t read = bytes.size();
    still_expected = LZ4F_decompress(raw, chunk.data(), &written, bytes.data(), &read, nullptr);
    if (LZ4F_isError(still_expected) != 0 || read + written == 0) fail();
    decompressed.append(chunk.data(), written);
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
