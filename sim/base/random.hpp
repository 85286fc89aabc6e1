#pragma once

#include <cstdint>
#include <string_view>

#include "sim/base/digest.hpp"
#include "sim/base/time.hpp"

namespace tarry::sim {

/// The number from which every random choice in a run is derived.
enum class Seed : std::uint64_t {};

/// A deterministic stream of random numbers (SplitMix64), derived from a seed and the stream's name.
///
/// Each part of the simulator uses a stream of its own, so that an extra draw in one part does not change the
/// numbers that another part gets. Renaming a stream changes its numbers. The standard library's
/// distributions are not used, because they differ between implementations. Not thread-safe.
class Random {
 public:
  Random(Seed seed, std::string_view stream_name)
      : state_{Digest{}.add(static_cast<std::uint64_t>(seed)).add(stream_name).value()} {}

  std::uint64_t next() { return mix_bits(state_ += golden_ratio); }
  /// From 0 to `bound - 1`. The bound must not be zero.
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  /// True with the given probability. Always draws one number.
  bool chance(double probability) { return static_cast<double>(next() >> 11U) * 0x1p-53 < probability; }
  /// From zero to `most`, inclusive.
  Duration up_to(Duration most) {
    return Duration{static_cast<Duration::rep>(below(static_cast<std::uint64_t>(most.count()) + 1))};
  }

 private:
  std::uint64_t state_;
};

}  // namespace tarry::sim
