#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "engine/base/packed_record.hpp"

namespace tarry {

/// Packs records into the blocks of finished ones, so that a route in a steady state allocates nothing.
/// Only one thread may use it. Its records may outlive it.
class RecordPool {
 public:
  /// The pool keeps at most this many bytes of unused blocks.
  explicit RecordPool(std::size_t max_unused_bytes) : max_unused_bytes_{max_unused_bytes} {}
  RecordPool(const RecordPool&) = delete;
  RecordPool& operator=(const RecordPool&) = delete;
  ~RecordPool() { clear(); }

  /// Packs the record into a new block.
  static RecordPtr allocate(const RecordView& record);

  RecordPtr pack(const RecordView& record);
  /// Drops this reference. If it was the last, the block may be used again.
  void recycle(RecordPtr record);

  [[nodiscard]] std::size_t unused_bytes() const { return unused_bytes_; }

 private:
  /// Blocks of one size class are interchangeable. Records of more than 64 KiB are not pooled.
  static constexpr std::size_t size_classes = 41;

  void clear();

  std::size_t max_unused_bytes_;
  std::size_t unused_bytes_ = 0;
  std::array<std::vector<void*>, size_classes> unused_;
};

}  // namespace tarry
