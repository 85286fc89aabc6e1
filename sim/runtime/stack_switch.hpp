#pragma once

#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

// Tells AddressSanitizer which stack is in use, which it must know to clean up after an exception. In any
// other build these functions do nothing.
namespace tarry::sim {

struct StackBounds {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

#ifdef __SANITIZE_ADDRESS__

/// The memory may have been the stack of a fiber that has finished.
inline StackBounds prepare_stack(const void* top, std::size_t size) {
  const StackBounds stack{static_cast<const char*>(top) - size, size};
  __asan_unpoison_memory_region(stack.bottom, size);
  return stack;
}

inline void begin_stack_switch(StackBounds to) {
  __sanitizer_start_switch_fiber(nullptr, to.bottom, to.size);
}

/// Returns the stack that was left.
inline StackBounds end_stack_switch() {
  StackBounds from;
  __sanitizer_finish_switch_fiber(nullptr, &from.bottom, &from.size);
  return from;
}

#else

inline StackBounds prepare_stack(const void* /*top*/, std::size_t /*size*/) { return {}; }
inline void begin_stack_switch(StackBounds /*to*/) {}
inline StackBounds end_stack_switch() { return {}; }

#endif

}  // namespace tarry::sim
