#pragma once

#include <cstddef>

namespace tarry {

inline constexpr std::size_t cache_line_bytes = 64;

/// Starts to load memory into the cache, without waiting for it. The memory need not be valid.
///
/// A record passes between three threads, and thousands are on their way at once. So its memory is seldom in
/// the cache when its turn comes, and waiting for that would cost more than all the work on it.
inline void prefetch(const void* memory, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += cache_line_bytes)
    __builtin_prefetch(static_cast<const char*>(memory) + done);
}

/// The same for memory that is about to be written. It also takes the memory from other cores' caches.
inline void prefetch_to_write(const void* memory, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes + cache_line_bytes - 1; done += cache_line_bytes) {
    const char* const line = static_cast<const char*>(memory) + done;
#ifdef __x86_64__
    asm("prefetchw (%0)"
        :
        : "r"(line));  // Compilers use this instruction only when told the exact processor.
#else
    __builtin_prefetch(line, /*rw=*/1);
#endif
  }
}

}  // namespace tarry
