// Keeps librdkafka from getting a freed broker's address again at once. It remembers such a broker by its
// address until it has joined the broker's thread, and would take a new broker there for the old one. Whether
// an address comes back depends on all that the real process did before the run.

#include <malloc.h>

#include <cstdlib>
#include <queue>

#include "sim/runtime/libc/interpose.hpp"

#ifndef __SANITIZE_ADDRESS__  // It has a quarantine of its own.

namespace tarry::sim::libc {
namespace {

/// A broker takes about 5 KiB.
bool may_be_broker(void* block) {
  const std::size_t bytes = malloc_usable_size(block);
  return bytes > 4096 && bytes <= 8192;
}

/// Returns the block that may now be freed, if any.
void* quarantine(void* block) {
  constexpr std::size_t blocks_kept = 64;
  std::queue<void*>& kept = this_process().quarantine;
  kept.push(block);
  if (kept.size() <= blocks_kept) return nullptr;
  void* oldest = kept.front();
  kept.pop();
  return oldest;
}

}  // namespace

// It is weak, so that a program may link an allocator or a sanitizer statically.
extern "C" [[gnu::weak]] void free(void* block) noexcept {
  TARRY_REAL(free)(on_fiber() && may_be_broker(block) ? quarantine(block) : block);
}

}  // namespace tarry::sim::libc

#endif
