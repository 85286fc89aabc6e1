#include "sim/run/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "sim/base/random.hpp"

namespace tarry::sim {

void scramble_heap() {
  Random random{static_cast<Seed>(getpid()), "heap"};
  const auto filling = static_cast<char>(1 + random.below(127));
  mallopt(M_PERTURB, filling);
  // Only glibc's malloc heeds that. With another, the run's first few megabytes are these blocks.
  static std::vector<std::string> blocks(16'000);
  for (std::string& block : blocks)
    block.assign(16 + random.below(std::size_t{16} << random.below(9)), filling);
  for (std::size_t i = 0; i < 2 * blocks.size(); ++i) std::string{}.swap(blocks[random.below(blocks.size())]);
}

void prepare_heap(std::size_t records) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t bytes = records * 2000;
  if (bytes < 16 * huge_page) return;
  // These settings make malloc take the block from the top of the heap, and keep it there once it is freed.
  // The run's allocations then reuse the block.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  void* block = std::aligned_alloc(huge_page, bytes / huge_page * huge_page);
  if (block != nullptr) madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace tarry::sim
