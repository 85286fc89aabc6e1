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
  mallopt(M_PERTURB, static_cast<int>(1 + random.below(255)));
  static std::vector<std::string> blocks(4000);
  for (std::string& block : blocks) block.resize(16 + random.below(2000));
  for (std::size_t i = 0; i < blocks.size(); ++i) std::string{}.swap(blocks[random.below(blocks.size())]);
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
