// Replaces the futex system call. libstdc++ makes that call directly, through `syscall`, for futures,
// semaphores, latches and atomic waits. Every other system call that is made through `syscall` stays real.

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdarg>
#include <cstdint>

#include "sim/runtime/libc/interpose.hpp"

namespace tarry::sim::libc {
namespace {

long futex(const std::uint32_t* word, int operation, std::uint32_t value, const timespec* timeout) {
  // Callers must expect spurious wake-ups from a futex, so all the futexes of a process can share one queue.
  WaitQueue& waiters = this_process().futex_waiters;
  const int command = operation & FUTEX_CMD_MASK;
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
    scheduler().wake_all(waiters);
    return 0;
  }
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return fail_with(ENOSYS);
  if (*word != value) return fail_with(EAGAIN);

  // The timeout of FUTEX_WAIT is relative, and that of FUTEX_WAIT_BITSET is absolute.
  Instant deadline = never;
  if (timeout != nullptr && command == FUTEX_WAIT) deadline = after(scheduler().now(), to_duration(*timeout));
  if (timeout != nullptr && command == FUTEX_WAIT_BITSET) {
    deadline =
        to_instant((operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC, *timeout);
  }
  return scheduler().wait(waiters, deadline) ? 0 : fail_with(ETIMEDOUT);
}

}  // namespace

extern "C" long syscall(long number, ...) noexcept {
  std::array<long, 6> args{};
  std::va_list arguments;
  va_start(arguments, number);
  for (long& argument : args) argument = va_arg(arguments, long);
  va_end(arguments);
  if (!on_fiber() || number != SYS_futex) {
    return TARRY_REAL(syscall)(number, args[0], args[1], args[2], args[3], args[4], args[5]);
  }
  return futex(std::bit_cast<const std::uint32_t*>(args[0]), static_cast<int>(args[1]),
               static_cast<std::uint32_t>(args[2]), std::bit_cast<const timespec*>(args[3]));
}

}  // namespace tarry::sim::libc
