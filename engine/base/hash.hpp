#pragma once

#include <cstdint>
#include <string_view>

namespace tarry {

/// 64-bit FNV-1a. Key tags are made from it and stored in commit metadata, so it must never change.
inline std::uint64_t hash_of(std::string_view key) {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
  for (const char byte : key) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01B3;
  return hash;
}

/// A 30-bit hash that stands for a record key in commit metadata. If two keys have the same tag, the
/// expansion gate makes each wait for the other. That can delay a record, but never reorders one.
enum class KeyTag : std::uint32_t {};

inline KeyTag tag_of(std::string_view key) {
  const std::uint64_t hash = hash_of(key);
  return static_cast<KeyTag>((hash ^ (hash >> 30U)) & 0x3FFF'FFFFU);
}

}  // namespace tarry
