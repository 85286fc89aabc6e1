#pragma once

#include <cstdint>
#include <string_view>

#include "sim/base/digest.hpp"
#include "sim/base/time.hpp"

namespace tarry::sim {

enum class Seed : std::uint64_t {};

/// One concern's own stream of a seed, so that what it draws never shifts the draws of another.
/// The standard distributions differ between libraries, so these are ours.
class Random {
 public:
  Random(Seed seed, std::string_view concern)
      : state_{Digest{}.add(static_cast<std::uint64_t>(seed)).add(concern).value()} {}

  std::uint64_t next() { return scramble(state_ += golden_ratio); }
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  bool chance(double probability) { return static_cast<double>(next() >> 11U) * 0x1p-53 < probability; }
  Duration up_to(Duration most) {
    return Duration{static_cast<Duration::rep>(below(static_cast<std::uint64_t>(most.count()) + 1))};
  }

 private:
  std::uint64_t state_;
};

}  // namespace tarry::sim
