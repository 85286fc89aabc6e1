// The program `tarry-sim`: the simulator, with the recipes and the reference subjects built in.

#include <mimalloc.h>
#include <sys/mman.h>

#include <bit>
#include <cstdint>
#include <memory>

#include "sim/subjects/recipes/recipes.hpp"
#include "sim/subjects/reference/reference.hpp"
#include "tarry/sim.hpp"

#ifdef __SANITIZE_ADDRESS__

// A finding aborts, so that the run is reported as a crash with its backtrace. A run frees little, by design.
extern "C" const char* __asan_default_options() { return "abort_on_error=1:detect_leaks=0"; }
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1"; }

#else

namespace {

/// Page faults would otherwise take a tenth of a run's time. Memory that is never touched costs nothing.
void put_heap_on_huge_pages() {
  // mimalloc takes memory in aligned segments of this size, and has taken its first one already.
  constexpr std::size_t segment_bytes = std::size_t{32} << 20U;
  char* const block = static_cast<char*>(mi_malloc(1));
  madvise(block - (std::bit_cast<std::uintptr_t>(block) % segment_bytes), segment_bytes, MADV_HUGEPAGE);
  mi_free(block);

  std::size_t bytes = 256 * segment_bytes;
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return;
  madvise(start, bytes, MADV_HUGEPAGE);
  std::align(2 * segment_bytes, 0, start, bytes);
  mi_manage_os_memory(start, bytes - (bytes % segment_bytes), /*is_committed=*/true, /*is_large=*/false,
                      /*is_zero=*/true,
                      /*numa_node=*/-1);
}

}  // namespace

#endif

int main(int argc, char** argv) {
#ifndef __SANITIZE_ADDRESS__
  put_heap_on_huge_pages();
#endif
  tarry::recipes::add_subjects();
  tarry::reference::add_subjects();
  return tarry::sim::command_line(argc, argv);
}
