#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace tarry::sim {

/// One fiber's thread-local storage.
///
/// All fibers run on one real thread, so they would otherwise share that thread's `errno`, its C++ exception
/// state and its `thread_local` variables. Each fiber keeps its own copy of these here. The copy covers the
/// variables of the program and of librdkafka. Those of other shared libraries remain shared between fibers.
class ThreadLocals {
 public:
  /// Starts with the values that a new thread would have.
  ThreadLocals();

  /// Swaps this copy with the real thread's storage. The scheduler calls it just before the fiber runs, and
  /// again just after.
  void exchange();

  /// Whether `module` is the dynamic linker's id for librdkafka's thread-local storage.
  [[nodiscard]] static bool is_librdkafka(std::size_t module);
  /// The fiber's copy of librdkafka's variables. This block is too large to swap at every switch, so
  /// `__tls_get_addr` in libc/threads.cpp points librdkafka straight at it.
  std::byte* librdkafka_block();
  /// Frees that block when the fiber has finished. A run may start a million threads.
  void free_librdkafka_block() { librdkafka_ = std::vector<std::byte>{}; }

 private:
  int errno_ = 0;
  std::array<std::byte, 2 * sizeof(void*)> exceptions_{};  ///< The Itanium ABI's __cxa_eh_globals.
  std::vector<std::byte> program_;
  std::vector<std::byte> librdkafka_;
};

}  // namespace tarry::sim
