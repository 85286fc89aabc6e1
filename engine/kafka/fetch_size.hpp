#pragma once

#include <algorithm>
#include <cstddef>

namespace tarry::kafka {

/// Chooses `fetch.max.bytes` so that what a Fetch brings fits the prefetch after it is decompressed. The
/// limit applies to compressed bytes, and librdkafka decompresses a whole response at once. So the size
/// starts small, and grows only as far as the records are seen to allow.
class FetchSize {
 public:
  FetchSize(std::size_t largest, std::size_t prefetch_bytes)
      : largest_{largest}, prefetch_bytes_{prefetch_bytes}, bytes_{std::min(largest, first)} {}

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// This many decompressed bytes wait in the queue, and came in responses of up to `response_bytes`.
  void on_queued(std::size_t queued_bytes, std::size_t response_bytes) {
    if (queued_bytes <= 2 * prefetch_bytes_ || response_bytes == 0) return;
    bytes_ = std::min(bytes_, fitting(response_bytes, queued_bytes));
  }

  /// Responses of `wire_bytes` in all, some of which were full, held this many decompressed bytes.
  void on_full_responses(std::size_t wire_bytes, std::size_t decompressed_bytes) {
    bytes_ = std::min(
        {fitting(wire_bytes, std::max(decompressed_bytes, wire_bytes)), max_growth * bytes_, largest_});
  }

 private:
  static constexpr std::size_t first = std::size_t{32} << 10U;
  static constexpr std::size_t smallest = 1024;
  /// A pause discards records unseen, so one measurement is trusted only this far.
  static constexpr std::size_t max_growth = 8;

  /// The size at which such records would take half of the prefetch.
  [[nodiscard]] std::size_t fitting(std::size_t wire_bytes, std::size_t decompressed_bytes) const {
    const double ratio = static_cast<double>(decompressed_bytes) / static_cast<double>(wire_bytes);
    return std::max(static_cast<std::size_t>(static_cast<double>(prefetch_bytes_) / 2 / ratio), smallest);
  }

  std::size_t largest_;
  std::size_t prefetch_bytes_;
  std::size_t bytes_;
};

}  // namespace tarry::kafka
