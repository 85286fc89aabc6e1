#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace tarry::sim {

/// One fiber's copy of what a thread has for itself: errno, the C++ exception state, and the
/// `thread_local` variables of the program and of librdkafka. Other shared libraries' are shared.
class ThreadLocals {
 public:
  ThreadLocals();

  /// Trades places with the real thread's. Call it on switching to the fiber, and again on switching back.
  void exchange();

  /// librdkafka's block is too large to copy at every switch, so its accesses are sent here instead.
  [[nodiscard]] static bool is_librdkafka(std::size_t module);
  std::byte* librdkafka_block() { return librdkafka_.data(); }

 private:
  int errno_ = 0;
  std::array<std::byte, 2 * sizeof(void*)> exceptions_{};  ///< The Itanium ABI's __cxa_eh_globals.
  std::vector<std::byte> program_;
  std::vector<std::byte> librdkafka_;
};

}  // namespace tarry::sim
