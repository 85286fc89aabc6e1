// Replaces the sources of random numbers that librdkafka uses with a seeded stream for each process.

#include <cstdlib>
#include <span>

#include "sim/runtime/libc/interpose.hpp"

namespace tarry::sim::libc {
extern "C" {

// The caller's state is ignored. librdkafka seeds it from a thread's address, which differs from run to run.
int rand_r(unsigned* state) noexcept {
  return on_fiber() ? static_cast<int>(this_process().library_random.below(RAND_MAX))
                    : TARRY_REAL(rand_r)(state);
}

// NOLINTNEXTLINE(readability-identifier-naming): OpenSSL's name.
int RAND_priv_bytes(unsigned char* bytes, int count) {
  if (!on_fiber()) return TARRY_REAL(RAND_priv_bytes)(bytes, count);
  for (unsigned char& byte : std::span{bytes, static_cast<std::size_t>(count)}) {
    byte = static_cast<unsigned char>(this_process().library_random.next());
  }
  return 1;
}

}  // extern "C"
}  // namespace tarry::sim::libc
