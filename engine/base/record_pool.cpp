#include "engine/base/record_pool.hpp"

#include <algorithm>
#include <bit>
#include <new>

#include "engine/base/prefetch.hpp"

namespace tarry {
namespace {

// The processor notices a longer copy by itself.
constexpr std::size_t max_prefetched_bytes = 512;

struct SizeClass {
  std::size_t index;
  std::size_t bytes;
};

/// The classes are 64, 80, 96, 112, 128, 160 bytes and so on: four for each doubling, as in most allocators.
SizeClass size_class_of(std::size_t bytes) {
  const std::size_t last_byte = std::max<std::size_t>(bytes, 64) - 1;
  const auto step_bits = static_cast<std::size_t>(std::bit_width(last_byte)) - 3;
  const std::size_t steps = (last_byte >> step_bits) + 1;
  return {(4 * step_bits) + steps - 20, steps << step_bits};
}

}  // namespace

RecordPtr RecordPool::allocate(const RecordView& record) {
  const std::size_t bytes = PackedRecord::block_size_for(record);
  const SizeClass size_class = size_class_of(bytes);
  void* block = ::operator new(size_class.index < size_classes ? size_class.bytes : bytes);
  return {new (block) PackedRecord{record}, /*add_ref=*/false};
}

RecordPtr RecordPool::pack(const RecordView& record) {
  const auto [index, bytes] = size_class_of(PackedRecord::block_size_for(record));
  if (index >= size_classes) return allocate(record);
  std::vector<void*>& blocks = unused_.at(index);
  if (blocks.empty()) {
    if (unused_bytes_ > max_unused_bytes_ / 2) clear();  // The pool is filling up with the wrong sizes.
    return allocate(record);
  }
  void* block = blocks.back();
  blocks.pop_back();
  if (blocks.size() > 2) prefetch_to_write(blocks[blocks.size() - 3], std::min(bytes, max_prefetched_bytes));
  unused_bytes_ -= bytes;
  return {new (block) PackedRecord{record}, /*add_ref=*/false};
}

void RecordPool::recycle(RecordPtr record) {
  const auto [index, bytes] = size_class_of(record->block_size());
  if (index >= size_classes || unused_bytes_ + bytes > max_unused_bytes_ ||
      record->references_.load(std::memory_order_acquire) > 1)
    return;
  unused_.at(index).push_back(const_cast<PackedRecord*>(record.detach()));
  unused_bytes_ += bytes;
}

void RecordPool::clear() {
  for (std::vector<void*>& blocks : unused_) {
    for (void* block : blocks) ::operator delete(block);
    blocks.clear();
  }
  unused_bytes_ = 0;
}

}  // namespace tarry
