#include "sim/base/crc32c.hpp"

#include <nmmintrin.h>

#include <cstring>

namespace tarry::sim {

[[gnu::target("sse4.2")]] std::uint32_t crc32c(std::string_view bytes) {
  std::uint64_t state = UINT32_MAX;
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    state = _mm_crc32_u64(state, word);
  }
  auto crc = static_cast<std::uint32_t>(state);
  for (const char byte : bytes) crc = _mm_crc32_u8(crc, static_cast<unsigned char>(byte));
  return ~crc;
}

}  // namespace tarry::sim
