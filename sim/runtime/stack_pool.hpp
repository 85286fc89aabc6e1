#pragma once

#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstddef>
#include <vector>

namespace tarry::sim {

/// Gives the stack of a fiber that has ended to the next one, as glibc does for threads. A run starts
/// hundreds of fibers, and mapping a stack for each is slow. Boost's own pool has no guard pages.
class StackPool {
 public:
  using Stack = boost::context::stack_context;

  /// What a Boost.Context fiber calls when it ends.
  struct Deallocator {
    StackPool* pool;
    void deallocate(const Stack& stack) const { pool->give_back(stack); }
  };

  StackPool() = default;
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool() {
    for (Stack& stack : unused_) allocator_.deallocate(stack);
  }

  Stack take() {
    if (unused_.empty()) return allocator_.allocate();
    const Stack stack = unused_.back();
    unused_.pop_back();
    return stack;
  }

 private:
  void give_back(Stack stack) {
#ifdef __SANITIZE_ADDRESS__
    allocator_.deallocate(stack);  // So that a pointer into the stack of an ended fiber is caught.
#else
    unused_.push_back(stack);
#endif
  }

  static constexpr std::size_t stack_bytes = std::size_t{1} << 20;

  boost::context::protected_fixedsize_stack allocator_{stack_bytes};
  std::vector<Stack> unused_;
};

}  // namespace tarry::sim
