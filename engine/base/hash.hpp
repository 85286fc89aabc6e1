#pragma once

#include <cstdint>
#include <string_view>

namespace tarry {

/// 64-bit FNV-1a. Part of it is stored in commit metadata, so it can never change.
inline std::uint64_t hash_of(std::string_view key) {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
  for (const char byte : key) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01B3;
  return hash;
}

/// Names a key in commit metadata. Keys that share a tag wait for each other, which is merely stricter.
enum class KeyTag : std::uint32_t {};

inline KeyTag tag_of(std::string_view key) {
  const std::uint64_t hash = hash_of(key);
  return static_cast<KeyTag>((hash ^ (hash >> 30U)) & 0x3FFF'FFFFU);
}

}  // namespace tarry
