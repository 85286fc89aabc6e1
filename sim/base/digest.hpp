#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tarry::sim {

/// SplitMix64's finaliser. It is a bijection in which every input bit affects every output bit.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

/// SplitMix64's increment: 2^64 divided by the golden ratio.
inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15U;

/// An incremental 64-bit hash, used for a run's digest, for fingerprints of records and for deriving seeds.
/// Unlike std::hash, it gives the same value with every standard library. It is not cryptographic.
class Digest {
 public:
  Digest& add(std::uint64_t word) {
    state_ = mix_bits((state_ + golden_ratio) ^ word);
    return *this;
  }

  Digest& add(std::string_view bytes) {
    add(bytes.size());
    std::uint64_t word = 0;
    for (; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
      std::memcpy(&word, bytes.data(), sizeof word);
      add(word);
    }
    if (bytes.empty()) return *this;
    word = 0;
    std::memcpy(&word, bytes.data(), bytes.size());
    return add(word);
  }

  [[nodiscard]] std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace tarry::sim
